#include "records/retention.h"

#include <algorithm>
#include <array>

namespace worldkeep {
namespace {

// The numbers of its hour, day, week and month.
std::array<int64_t, 4> PeriodsOf(WallTime time) {
  const auto midnight = floor<std::chrono::days>(time);
  const int64_t day = midnight.time_since_epoch().count();
  const std::chrono::year_month_day date(midnight);
  return {floor<std::chrono::hours>(time).time_since_epoch().count(), day,
          (day + 3) / 7,  // weeks begin on Monday
          int64_t{static_cast<int>(date.year())} * 12 + static_cast<unsigned>(date.month())};
}

}  // namespace

std::vector<bool> Retention::Keeps(const std::vector<WallTime>& dates) const {
  std::array<size_t, 4> left = {hourly, daily, weekly, monthly};
  std::vector<bool> kept(dates.size());
  for (size_t i = dates.size(); i-- > 0;) {
    const bool newest = i + 1 == dates.size();
    kept[i] = dates.size() - i <= std::max<size_t>(last, 1);
    const auto periods = PeriodsOf(dates[i]);
    const auto next = PeriodsOf(dates[newest ? i : i + 1]);
    for (size_t tier = 0; tier < left.size(); ++tier) {
      if (left[tier] == 0 || (!newest && periods[tier] == next[tier])) continue;
      kept[i] = true;
      // A clock that jumped and was put right has split a period twice, which must cost nothing.
      left[tier] = periods[tier] > next[tier] ? left[tier] + 1 : left[tier] - 1;
    }
  }
  return kept;
}

}  // namespace worldkeep
