#include "worldkeep/codecs/duration.h"

#include <charconv>

#include "util/errors.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {
namespace {

constexpr int64_t kSecond = 1'000'000'000;
constexpr int64_t kMinute = 60 * kSecond;
constexpr int64_t kHour = 60 * kMinute;

// Each part has its own sign, as Java writes a negative duration.
std::string Print(Duration duration) {
  const int64_t total = duration.count();
  std::string text = "PT";
  if (total / kHour != 0) text += fmt::format("{}H", total / kHour);
  if (total % kHour / kMinute != 0) text += fmt::format("{}M", total % kHour / kMinute);
  const int64_t rest = std::abs(total % kMinute);
  if (rest == 0 && total != 0) return text;
  text += fmt::format("{}{}.{:09}", total < 0 ? "-" : "", rest / kSecond, rest % kSecond);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text + 'S';
}

// Adds the part at the front of `text` to `total`, if it ends in `letter`. False on overflow.
bool TakePart(std::string_view& text, char letter, int64_t unit, int64_t& total) {
  int64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc()) return true;
  size_t next = end - text.data();
  int64_t fraction = 0;
  if (unit == kSecond && text.substr(next).starts_with('.')) {
    int64_t place = kSecond;
    while (++next < text.size() && text[next] >= '0' && text[next] <= '9' && place > 1) {
      place /= 10;
      fraction += (text[next] - '0') * place;
    }
  }
  if (!text.substr(next).starts_with(letter)) return true;
  if (text.starts_with('-')) fraction = -fraction;
  text.remove_prefix(next + 1);
  return !__builtin_mul_overflow(count, unit, &count) &&
         !__builtin_add_overflow(total, count, &total) &&
         !__builtin_add_overflow(total, fraction, &total);
}

absl::StatusOr<Duration> Parse(const std::string& whole) {
  std::string_view text = whole;
  int64_t total = 0;
  bool valid = text.size() > 2 && text.starts_with('P') && !text.ends_with('T');
  if (valid) text.remove_prefix(1);
  valid = valid && TakePart(text, 'D', 24 * kHour, total);
  if (valid && text.starts_with('T')) {
    text.remove_prefix(1);
    valid = TakePart(text, 'H', kHour, total) && TakePart(text, 'M', kMinute, total) &&
            TakePart(text, 'S', kSecond, total);
  }
  if (valid && text.empty()) return Duration(total);
  return detail::Expected("a duration such as \"PT1M30S\", of at most 292 years");
}

}  // namespace

Codec<Duration> DurationCodec() {
  return ConvertedCodec<Duration>(DefaultCodec<std::string>(), Print, Parse).Named("Duration");
}

}  // namespace worldkeep
