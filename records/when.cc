#include "records/when.h"

#include <array>
#include <charconv>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "chunks/names.h"
#include "records/job.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr double kLongestSeconds = 100.0 * 365 * 86'400;

struct TimeUnit {
  std::string_view name;
  int64_t seconds;
};

constexpr std::array<TimeUnit, 5> kUnits = {
    {{"weeks", 604'800}, {"days", 86'400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}}};

bool IsNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDigits) == text.npos;
}

void SkipSpaces(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
}

// A space also matches no space at all.
// clang-format off
constexpr std::array kTimeFormats = {
    "%Y-%m-%d",            "%Y-%m-%d %Ez",            "%Y-%m-%d UTC",
    "%Y-%m-%dT%H:%M:%E*S", "%Y-%m-%dT%H:%M:%E*S %Ez", "%Y-%m-%dT%H:%M:%E*S UTC",
    "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S UTC",
    "%Y-%m-%dT%H:%M",      "%Y-%m-%dT%H:%M %Ez",      "%Y-%m-%dT%H:%M UTC",
    "%Y-%m-%d %H:%M",      "%Y-%m-%d %H:%M %Ez",      "%Y-%m-%d %H:%M UTC"};
// clang-format on

std::optional<WallTime> ParseTime(const std::string& text) {
  const absl::TimeZone zone = text.ends_with("UTC") ? absl::UTCTimeZone() : absl::LocalTimeZone();
  for (const char* format : kTimeFormats) {
    if (absl::Time time; absl::ParseTime(format, text, zone, &time, nullptr))
      return WallTimeOf(absl::ToUnixMicros(time));
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::chrono::seconds> ParseAge(std::string_view text) {
  const auto fault = [text] {
    return Invalid("\"{}\" is not a length of time such as 90s, 30m, 2h, 1d12h or 4w",
                   Printable(text));
  };
  double seconds = 0;
  std::string_view rest = text;
  do {
    double count = 0;
    if (rest.find_first_of(kDigits) != 0) return fault();
    const auto [end, error] =
        std::from_chars(rest.data(), rest.data() + rest.size(), count, std::chars_format::fixed);
    if (error != std::errc()) return fault();
    rest.remove_prefix(end - rest.data());
    SkipSpaces(rest);
    const std::string_view name = rest.substr(0, rest.find_first_of("0123456789 "));
    const auto* unit = std::ranges::find_if(
        kUnits, [name](const TimeUnit& each) { return each.name.starts_with(name); });
    if (name.empty() || unit == kUnits.end()) return fault();
    seconds += count * static_cast<double>(unit->seconds);
    rest.remove_prefix(name.size());
    SkipSpaces(rest);
  } while (!rest.empty());
  if (seconds > kLongestSeconds) return Invalid("\"{}\" is more than a hundred years", text);
  return std::chrono::seconds(std::llround(seconds));
}

std::string FormatAge(std::chrono::seconds age) {
  std::string text;
  int64_t rest = age.count();
  for (const auto& [name, seconds] : kUnits) {
    if (name == "weeks" || rest < seconds) continue;
    text += fmt::format("{}{}", rest / seconds, name[0]);
    rest %= seconds;
  }
  return text.empty() ? "0s" : text;
}

absl::StatusOr<When> ParseWhen(std::string_view text) {
  const std::string given(absl::StripAsciiWhitespace(std::string(text)));
  if (given == "now") return When();
  if (given.find_first_of(kDigits) != 0) {
    WK_RETURN_IF_ERROR(CheckName("snapshot", given));
    return When(given);
  }
  if (const auto number = ParseInteger<uint64_t>(given)) return When(*number);
  if (const auto time = ParseTime(given)) return When(*time);
  const auto age = ParseAge(given.ends_with(" ago") ? given.substr(0, given.size() - 4) : given);
  if (age.ok()) return When(std::chrono::microseconds(*age));
  return Invalid(
      "\"{}\" is neither a revision, an age such as 2h, nor a time such as 2026-12-24 or "
      "\"2026-12-24 18:30\"",
      Printable(given));
}

std::string FormatTime(WallTime time) {
  const auto rounded = ceil<std::chrono::milliseconds>(time);
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromUnixMicros(UnixMicros(rounded)),
                          absl::UTCTimeZone());
}

absl::Status CheckSnapshotName(const std::string& name) {
  WK_RETURN_IF_ERROR(CheckName("snapshot", name));
  if (const auto when = ParseWhen(name); !when.ok() || *when != When(name)) {
    return Invalid(
        "the snapshot name \"{}\" could be taken for a revision or a time; begin with a letter, "
        "and end without a space",
        name);
  }
  const std::vector<std::string_view> words = Split(name, '-');
  const bool of_a_job = words.size() == 2 ? words[0] == "import"
                                          : words.size() == 3 && words[0] == "before" &&
                                                std::ranges::count(kJobKindNames, words[1]) > 0;
  if (of_a_job && IsNumber(words.back()))
    return Invalid("the snapshot name \"{}\" is of the form that jobs use; choose another", name);
  return absl::OkStatus();
}

}  // namespace worldkeep
