// Points and lengths of time as people write them.
#pragma once

#include <string>
#include <string_view>

#include "records/history_calls.h"

namespace worldkeep {

// "now"; a revision; an age; a date or a time, which is local unless it has a zone; or else the
// name of a snapshot. Fails on what begins as a date or an age and is neither.
absl::StatusOr<When> ParseWhen(std::string_view text);

// "90s", "2h", "1d12h", "3 days": in seconds, minutes, hours, days and weeks.
// Not absl::ParseDuration, which has no days or weeks.
absl::StatusOr<std::chrono::seconds> ParseAge(std::string_view text);
std::string FormatAge(std::chrono::seconds age);

// In UTC, and rounded up to a millisecond, so that the time of a commit resolves to that commit.
std::string FormatTime(WallTime time);

// Whether ParseWhen would take it for a snapshot's name, and it is not of the form of a job's.
absl::Status CheckSnapshotName(const std::string& name);

}  // namespace worldkeep
