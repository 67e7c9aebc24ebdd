#include "records/when.h"
#include "cli/commands/choose.h"
#include "cli/output/confirm.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

CommandResult Changed(const std::string& world, Revision revision, const std::string& what) {
  return {{{"world", world}, {"revision", Count(revision.number)}},
          {fmt::format("{}, as of revision {}", what, revision.number)}};
}

absl::Status RevokeAllIn(RemoteStore& store, const std::string& world) {
  WK_ASSIGN_OR_RETURN(const LeaseId lease, store.OpenLease({Author("worlds delete")}, {}));
  absl::Status status = store
                            .Claim({lease, {Address::World(world)}, ClaimMode::kForce}, {},
                                   [](const auto&) { return absl::OkStatus(); })
                            .status();
  status.Update(store.CloseLease(lease));
  return status;
}

}  // namespace

absl::StatusOr<CommandResult> RunWorldList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(arguments));
  Table table({"name", "columns", "forked_from", "temporary", "end_time", "incomplete"});
  for (const WorldInfo& world : session.universe().worlds) {
    // It may have ended since, or its history be forgotten.
    const absl::StatusOr<uint64_t> columns =
        session.reader().Count({ObjectKind::kColumn, world.name});
    if (IsTransient(columns.status())) return columns.status();
    table.Add({world.name, columns.ok() ? Count(*columns) : Value(), TextOrNull(world.forked_from),
                world.temporary, world.ends ? FormatTime(*world.ends) : Value(), world.incomplete});
  }
  CommandResult result = table.As("worlds");
  result.json.Append("groups", Texts(session.universe().groups));
  result.json.Append("revision", Count(session.universe().revision.number));
  return result;
}

absl::StatusOr<CommandResult> RunWorldCreate(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, true));
  WK_ASSIGN_OR_RETURN(const Revision revision,
                      session.store()->CreateWorld({arguments.name}, Author("worlds create")));
  return Changed(arguments.name, revision, fmt::format("created world \"{}\"", arguments.name));
}

absl::StatusOr<CommandResult> RunWorldRename(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(
      const Revision revision,
      session.store()->RenameWorld(arguments.name, *arguments.as, Author("worlds rename")));
  CommandResult result =
      Changed(*arguments.as, revision,
              fmt::format("world \"{}\" is now \"{}\"", arguments.name, *arguments.as));
  result.notes.emplace_back("players and resources that name the world still have the old name");
  return result;
}

absl::StatusOr<CommandResult> RunWorldDelete(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  RemoteStore& store = *session.store();
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(universe, arguments.name));
  const bool for_good = arguments.forget || world.temporary;
  // A world that is too damaged to count can still be deleted.
  const absl::StatusOr<uint64_t> counted = store.Count({ObjectKind::kColumn, world.name});
  if (arguments.dry_run || !arguments.yes) {
    WK_ASSIGN_OR_RETURN(const uint64_t columns, counted);
    const std::string action = fmt::format("delete world \"{}\" and its {}{}", world.name,
                                           Plural(columns, "column"), for_good ? " for good" : "");
    if (arguments.dry_run)
      return CommandResult{{{"world", world.name},
                      {"revision", Count(universe.revision.number)},
                      {"columns", Count(columns)},
                      {"dry_run", true}},
                     {"This would " + action + "."}};
    WK_RETURN_IF_ERROR(Confirm(action));
  }
  if (arguments.force) WK_RETURN_IF_ERROR(RevokeAllIn(store, world.name));
  WK_ASSIGN_OR_RETURN(const Revision revision,
                      store.DeleteWorld(world.name, Author("worlds delete"), arguments.forget));
  CommandResult result = Changed(world.name, revision, fmt::format("deleted world \"{}\"", world.name));
  result.json.Append("columns", counted.ok() ? Count(*counted) : Value());
  result.json.Append("dry_run", false);
  if (!for_good)
    result.notes.push_back(
        fmt::format("while history has it, `rollback --to {}` of that world brings it back",
                    revision.number - 1));
  return result;
}

absl::StatusOr<CommandResult> RunFork(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(arguments));
  ForkRequest request{session.world().name, arguments.name, Author("fork"), session.as_of()};
  if (arguments.temporary) request.lifetime = arguments.max_age.value_or(std::chrono::days(1));
  WK_ASSIGN_OR_RETURN(const Revision revision, session.store()->ForkWorld(request));
  CommandResult result =
      Changed(request.name, revision,
              fmt::format("forked world \"{}\" from \"{}\"{}", request.name, request.from,
                          arguments.temporary ? " for " + FormatAge(request.lifetime) : ""));
  result.json.Append("forked_from", request.from);
  for (const UnfinishedJob& job : session.universe().jobs) {
    if (request.as_of == Revision() && std::ranges::count(job.worlds, request.from) > 0)
      result.notes.push_back(fmt::format("it is a copy of revision {}, before the unfinished {}",
                                            job.before, job.kind));
  }
  return result;
}

}  // namespace worldkeep::cli
