#include "records/when.h"
#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunSnapshotCreate(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  Point point;
  if (arguments.as_of) {
    WK_ASSIGN_OR_RETURN(point, session.store()->Resolve({*arguments.as_of}));
  }
  WK_ASSIGN_OR_RETURN(
      const SnapshotInfo made,
      session.store()->CreateSnapshot({arguments.name, point.revision, Author("snapshot")}));
  CommandResult result{
      {{"name", made.name}, {"revision", Count(made.revision)}, {"time", FormatTime(made.time)}},
      {fmt::format("snapshot \"{}\" is revision {}", made.name, made.revision)}};
  WK_ASSIGN_OR_RETURN(const UniverseInfo then, session.store()->DescribeAsOf(point.revision));
  for (const UnfinishedJob& job : then.jobs)
    result.notes.push_back(fmt::format(
        "it has only a part of the {} that began after revision {}", job.kind, job.before));
  return result;
}

absl::StatusOr<CommandResult> RunSnapshotList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> snapshots, session.store()->ListSnapshots());
  Table table({"name", "revision", "time", "expires", "author", "partial", "only_worlds"});
  for (const SnapshotInfo& each : snapshots)
    table.Add({each.name, Count(each.revision), FormatTime(each.time), each.expires,
                TextOrNull(each.author), each.partial,
                each.worlds ? Value(Texts(*each.worlds)) : Value()});
  return table.As("snapshots");
}

absl::StatusOr<CommandResult> RunSnapshotDelete(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const Point point, session.store()->Resolve({When(arguments.name)}));
  const std::string what =
      fmt::format("snapshot \"{}\", of revision {}", arguments.name, point.revision.number);
  if (!arguments.dry_run && !arguments.yes) WK_RETURN_IF_ERROR(Confirm("delete " + what));
  if (!arguments.dry_run) WK_RETURN_IF_ERROR(session.store()->DeleteSnapshot(arguments.name));
  return CommandResult{{{"name", arguments.name},
                  {"revision", Count(point.revision.number)},
                  {"dry_run", arguments.dry_run}},
                 {(arguments.dry_run ? "This would delete " : "deleted ") + what}};
}

}  // namespace worldkeep::cli
