#include "tests/support/checks.h"

#include "worldkeep/codecs/json.h"

namespace worldkeep {

testing::AssertionResult Fails(const absl::Status& status, Code code, const std::string& text) {
  if (status.code() == code && std::string(status.message()).find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got " << status << "\nwanted " << code << ": " << text;
}

Document Json(const std::string& text) { return FromJson(text).value(); }

void PrintTo(const Document& document, std::ostream* out) {
  *out << ToJson(document).value_or("(not printable)").substr(0, 4000);
}

void PrintTo(const Value& value, std::ostream* out) { PrintTo(Document{{"value", value}}, out); }

}  // namespace worldkeep
