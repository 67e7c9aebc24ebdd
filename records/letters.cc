#include "records/letters.h"

#include <atomic>

#include "util/errors.h"
#include "util/text.h"
#include "util/wall_time.h"

namespace worldkeep {
namespace {

constexpr std::string_view kFolder = "worldkeep-letters";
constexpr std::string_view kEntityEnding = ".entity.json";
constexpr std::string_view kMessageEnding = ".message.json";

// The time, unless the clock has stood still or gone back.
int64_t NextStamp() {
  static std::atomic<int64_t> last = 0;
  const int64_t now = UnixMicros(WallNow());
  int64_t before = last;
  while (!last.compare_exchange_weak(before, std::max(before + 1, now))) continue;
  return std::max(before + 1, now);
}

}  // namespace

Address NewLetter(const Address& column, Letter::Kind kind) {
  return Address::WorldResource(
      column.owner, fmt::format("{}/{},{}/{:016x}{:016x}{}", kFolder, column.column.x,
                                column.column.z, NextStamp(), Uuid::Random().low,
                                kind == Letter::Kind::kEntity ? kEntityEnding : kMessageEnding));
}

std::optional<Letter> LetterOf(std::string_view resource_name) {
  const bool of_entity = resource_name.ends_with(kEntityEnding);
  if (!of_entity && !resource_name.ends_with(kMessageEnding)) return std::nullopt;
  const auto steps = Split(resource_name, '/');
  if (steps.size() != 3 || steps[0] != kFolder) return std::nullopt;
  const auto place = Split(steps[1], ',');
  const auto x = ParseInteger<int32_t>(place.front());
  const auto z = ParseInteger<int32_t>(place.back());
  if (place.size() != 2 || !x || !z) return std::nullopt;
  return Letter{{*x, *z}, of_entity ? Letter::Kind::kEntity : Letter::Kind::kMessage};
}

}  // namespace worldkeep
