#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct SnapshotFlags : CommonFlags, ChangeFlags {
  std::string name;
  std::optional<When> as_of;
};

absl::StatusOr<CommandResult> RunSnapshotCreate(const SnapshotFlags& flags, RemoteStore& store) {
  Point point;
  if (flags.as_of) {
    WK_ASSIGN_OR_RETURN(point, store.Resolve({*flags.as_of}));
  }
  WK_ASSIGN_OR_RETURN(const SnapshotInfo made,
                      store.CreateSnapshot({flags.name, point.revision, Author("snapshot")}));
  CommandResult result{
      {{"name", made.name}, {"revision", Count(made.revision)}, {"time", FormatTime(made.time)}},
      {fmt::format("snapshot \"{}\" is revision {}", made.name, made.revision)}};
  WK_ASSIGN_OR_RETURN(const UniverseInfo then, store.DescribeAsOf(point.revision));
  for (const UnfinishedJob& job : then.jobs)
    result.notes.push_back(fmt::format("it has only a part of the {} that began after revision {}",
                                       job.kind, job.before));
  return result;
}

absl::StatusOr<CommandResult> RunSnapshotList(const SnapshotFlags&, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> snapshots, store.ListSnapshots());
  Table table({"name", "revision", "time", "expires", "author", "partial", "only_worlds"});
  for (const SnapshotInfo& each : snapshots)
    table.Add({each.name, Count(each.revision), FormatTime(each.time), each.expires,
               TextOrNull(each.author), each.partial,
               each.worlds ? Value(Texts(*each.worlds)) : Value()});
  return table.As("snapshots");
}

absl::StatusOr<CommandResult> RunSnapshotDelete(const SnapshotFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const Point point, store.Resolve({When(flags.name)}));
  const std::string what =
      fmt::format("snapshot \"{}\", of revision {}", flags.name, point.revision.number);
  if (!flags.dry_run && !flags.yes) WK_RETURN_IF_ERROR(Confirm("delete " + what));
  if (!flags.dry_run) WK_RETURN_IF_ERROR(store.DeleteSnapshot(flags.name));
  return CommandResult{{{"name", flags.name},
                        {"revision", Count(point.revision.number)},
                        {"dry_run", flags.dry_run}},
                       {(flags.dry_run ? "This would delete " : "deleted ") + what}};
}

}  // namespace

void DeclareSnapshot(const Command& program) {
  auto [snapshot, flags] =
      program.Add("snapshot", RunSnapshotList, "Keep a point of history under a name",
                  "snapshot create before-event");
  snapshot.Add("list", RunSnapshotList, flags,
               "List the snapshots, with those of imports and jobs; the default", "snapshot list");
  snapshot
      .Add("create", RunSnapshotCreate, flags, "Keep the universe as it is, or was",
           "snapshot create last-night --as-of 12h")
      .Text("NAME", flags.name, "The new snapshot's name")
      .AsOf(flags.as_of);
  snapshot
      .Add("delete", RunSnapshotDelete, flags,
           "Delete a snapshot, and let go of what only it keeps",
           "snapshot delete last-night --yes")
      .Text("NAME", flags.name, "The snapshot's name")
      .Confirms(flags);
}

}  // namespace worldkeep::cli
