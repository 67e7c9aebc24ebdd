#include "codecs/compact_json.h"

#include "util/text.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep {

std::string CompactJson(const Value& value) {
  const absl::StatusOr<std::string> text = ToJson({{"", value}});
  if (!text.ok()) return "null";
  std::string line;
  for (const std::string_view part : Split(*text, '\n'))
    line += part.substr(part.find_first_not_of(' '));
  constexpr std::string_view kWrapper = "{\"\": ";
  return line.substr(kWrapper.size(), line.size() - kWrapper.size() - 1);
}

}  // namespace worldkeep
