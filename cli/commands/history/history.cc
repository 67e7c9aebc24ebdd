// How much history is kept, and getting back the space of what is not.
#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct HistoryFlags : CommonFlags, ChangeFlags {
  std::optional<std::chrono::seconds> max_age;
  std::optional<uint64_t> max_bytes;
};

struct CompactFlags : ReadFlags {
  bool dense = false;
};

absl::StatusOr<CommandResult> RunHistory(const HistoryFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, store.DescribeHistory());
  const HistoryLimits limits{flags.max_age.value_or(history.limits.age),
                             flags.max_bytes.value_or(history.limits.bytes)};
  if (limits != history.limits && !flags.dry_run) {
    const bool lower = limits.age < history.limits.age || limits.bytes < history.limits.bytes;
    if (lower && !flags.yes)
      WK_RETURN_IF_ERROR(Confirm("remove the history that is beyond the lower limit"));
    WK_RETURN_IF_ERROR(store.LimitHistory(limits));
  }
  return CommandResult{{{"oldest_revision", Count(history.oldest.revision.number)},
                        {"oldest_time", FormatTime(history.oldest.time)},
                        {"history_bytes", Count(history.bytes)},
                        {"pinned_bytes", Count(history.pinned_bytes)},
                        {"max_age_seconds", Count(limits.age.count())},
                        {"max_bytes", Count(limits.bytes)},
                        {"dry_run", flags.dry_run}},
                       Aligned({{"oldest", DescribePoint(history.oldest)},
                                {"size", ByteSize(history.bytes)},
                                {"pinned", ByteSize(history.pinned_bytes) +
                                               " more, for restore points, snapshots and forks"},
                                {flags.dry_run ? "limits would be" : "limits",
                                 fmt::format("{} and {} MiB", FormatAge(limits.age),
                                             Grouped(limits.bytes >> 20))}})};
}

absl::StatusOr<CommandResult> RunCompact(const CompactFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  WK_RETURN_IF_ERROR(
      session.store()->Compact(flags.world ? session.world().name : "", flags.dense));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, session.store()->DescribeHistory());
  return CommandResult{
      {{"history_bytes", Count(history.bytes)}, {"pinned_bytes", Count(history.pinned_bytes)}},
      {fmt::format("compacted; history keeps {}, and snapshots and forks {}",
                   ByteSize(history.bytes), ByteSize(history.pinned_bytes))}};
}

}  // namespace

void DeclareHistory(const Command& program) {
  auto [command, flags] = program.Add("history", RunHistory, "Show or set how much history is kept",
                                      "history --max-age 30d --max-size 8192");
  command.Age("--max-age", flags.max_age, "How long history is kept (at first 7d)")
      .Mebibytes("--max-size", 0, flags.max_bytes, "How large history may grow (at first 2048)")
      .Confirms(flags);
}

void DeclareCompact(const Command& program) {
  auto [command, flags] =
      program.Add("compact", RunCompact, "Give back the space of what has been deleted or trimmed",
                  "compact --dense --world archive");
  command.World(flags.world, "Only this world")
      .Flag("--dense", flags.dense,
            "Repack the records first: a third smaller, and slow to unpack");
}

}  // namespace worldkeep::cli
