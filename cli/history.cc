// Snapshots, and how much history there is.
#include <algorithm>

#include "worldkeep/chunks/internal/history/when.h"
#include "worldkeep/cli/choose.h"
#include "worldkeep/cli/commands.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {

absl::StatusOr<Outcome> RunSnapshotCreate(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  Point point;
  if (arguments.as_of) {
    WK_ASSIGN_OR_RETURN(point, session.store()->Resolve({*arguments.as_of}));
  }
  WK_ASSIGN_OR_RETURN(
      const SnapshotInfo made,
      session.store()->CreateSnapshot(arguments.name, point.revision, Author("snapshot")));
  Outcome outcome{
      {{"name", made.name}, {"revision", Count(made.revision)}, {"time", FormatTime(made.time)}},
      {fmt::format("snapshot \"{}\" is revision {}", made.name, made.revision)}};
  WK_ASSIGN_OR_RETURN(const UniverseInfo then, session.store()->DescribeAsOf(point.revision));
  for (const UnfinishedJob& job : then.jobs)
    outcome.remarks.push_back(fmt::format(
        "it has only a part of the {} that began after revision {}", job.kind, job.before));
  return outcome;
}

absl::StatusOr<Outcome> RunSnapshotList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> snapshots, session.store()->ListSnapshots());
  Listed listed({"name", "revision", "time", "expires", "author"});
  for (const SnapshotInfo& each : snapshots)
    listed.Add({each.name, Count(each.revision), FormatTime(each.time), each.expires, each.author});
  return listed.As("snapshots");
}

absl::StatusOr<Outcome> RunSnapshotDelete(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const Point point, session.store()->Resolve({When(arguments.name)}));
  const std::string what =
      fmt::format("snapshot \"{}\", of revision {}", arguments.name, point.revision.number);
  if (!arguments.dry_run && !arguments.yes) WK_RETURN_IF_ERROR(Confirm("delete " + what));
  if (!arguments.dry_run) WK_RETURN_IF_ERROR(session.store()->DeleteSnapshot(arguments.name));
  return Outcome{{{"name", arguments.name},
                  {"revision", Count(point.revision.number)},
                  {"dry_run", arguments.dry_run}},
                 {(arguments.dry_run ? "This would delete " : "deleted ") + what}};
}

absl::StatusOr<Outcome> RunHistory(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, session.store()->DescribeHistory());
  const HistoryLimits limits{arguments.max_age.value_or(history.limits.age),
                             arguments.max_bytes.value_or(history.limits.bytes)};
  if (limits != history.limits && !arguments.dry_run) {
    const bool lower = limits.age < history.limits.age || limits.bytes < history.limits.bytes;
    if (lower && !arguments.yes)
      WK_RETURN_IF_ERROR(Confirm("remove the history that is beyond the lower limit"));
    WK_RETURN_IF_ERROR(session.store()->LimitHistory(limits));
  }
  const std::string oldest = FormatTime(history.oldest.time);
  return Outcome{
      {{"oldest_revision", Count(history.oldest.revision.number)},
       {"oldest_time", oldest},
       {"history_bytes", Count(history.bytes)},
       {"pinned_bytes", Count(history.pinned_bytes)},
       {"max_age_seconds", Count(limits.age.count())},
       {"max_bytes", Count(limits.bytes)},
       {"dry_run", arguments.dry_run}},
      Table({{"oldest", fmt::format("revision {}, of {}", history.oldest.revision.number, oldest)},
             {"size", ByteSize(history.bytes)},
             {"pinned", ByteSize(history.pinned_bytes) + " more, for snapshots and forks"},
             {arguments.dry_run ? "limits would be" : "limits",
              fmt::format("{} and {} MiB", FormatAge(limits.age), Grouped(limits.bytes >> 20))}})};
}

absl::StatusOr<Outcome> RunCompact(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::Open(arguments));
  WK_RETURN_IF_ERROR(
      reading.store()->Compact(arguments.world ? reading.world().name : "", arguments.dense));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, reading.store()->DescribeHistory());
  return Outcome{
      {{"history_bytes", Count(history.bytes)}, {"pinned_bytes", Count(history.pinned_bytes)}},
      {fmt::format("compacted; history keeps {}, and snapshots and forks {}",
                   ByteSize(history.bytes), ByteSize(history.pinned_bytes))}};
}

}  // namespace worldkeep::cli
