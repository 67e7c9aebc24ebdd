// How much history is kept, and getting back the space of what is not.
#include "records/when.h"
#include "cli/commands/choose.h"
#include "cli/output/confirm.h"
#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunHistory(const Arguments& arguments) {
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
  return CommandResult{
      {{"oldest_revision", Count(history.oldest.revision.number)},
       {"oldest_time", FormatTime(history.oldest.time)},
       {"history_bytes", Count(history.bytes)},
       {"pinned_bytes", Count(history.pinned_bytes)},
       {"max_age_seconds", Count(limits.age.count())},
       {"max_bytes", Count(limits.bytes)},
       {"dry_run", arguments.dry_run}},
      Aligned({{"oldest", DescribePoint(history.oldest)},
             {"size", ByteSize(history.bytes)},
             {"pinned",
              ByteSize(history.pinned_bytes) + " more, for restore points, snapshots and forks"},
             {arguments.dry_run ? "limits would be" : "limits",
              fmt::format("{} and {} MiB", FormatAge(limits.age), Grouped(limits.bytes >> 20))}})};
}

absl::StatusOr<CommandResult> RunCompact(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(arguments));
  WK_RETURN_IF_ERROR(
      session.store()->Compact(arguments.world ? session.world().name : "", arguments.dense));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, session.store()->DescribeHistory());
  return CommandResult{
      {{"history_bytes", Count(history.bytes)}, {"pinned_bytes", Count(history.pinned_bytes)}},
      {fmt::format("compacted; history keeps {}, and snapshots and forks {}",
                   ByteSize(history.bytes), ByteSize(history.pinned_bytes))}};
}

}  // namespace worldkeep::cli
