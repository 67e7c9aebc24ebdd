#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct WorldsFlags : ReadFlags, ChangeFlags {
  std::string name;
  std::string new_name;
  bool forget = false;
};

struct ForkFlags : ReadFlags {
  std::string name;
  bool temporary = false;
  std::optional<std::chrono::seconds> max_age;
};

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

absl::StatusOr<CommandResult> RunWorldList(const WorldsFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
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

absl::StatusOr<CommandResult> RunWorldCreate(const WorldsFlags& flags) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(flags.target, true));
  WK_ASSIGN_OR_RETURN(const Revision revision,
                      session.store()->CreateWorld({flags.name}, Author("worlds create")));
  return Changed(flags.name, revision, fmt::format("created world \"{}\"", flags.name));
}

absl::StatusOr<CommandResult> RunWorldRename(const WorldsFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const Revision revision,
                      store.RenameWorld(flags.name, flags.new_name, Author("worlds rename")));
  CommandResult result =
      Changed(flags.new_name, revision,
              fmt::format("world \"{}\" is now \"{}\"", flags.name, flags.new_name));
  result.notes.emplace_back("players and resources that name the world still have the old name");
  return result;
}

absl::StatusOr<CommandResult> RunWorldDelete(const WorldsFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(universe, flags.name));
  const bool for_good = flags.forget || world.temporary;
  // A world that is too damaged to count can still be deleted.
  const absl::StatusOr<uint64_t> counted = store.Count({ObjectKind::kColumn, world.name});
  if (flags.dry_run || !flags.yes) {
    WK_ASSIGN_OR_RETURN(const uint64_t columns, counted);
    const std::string action = fmt::format("delete world \"{}\" and its {}{}", world.name,
                                           Plural(columns, "column"), for_good ? " for good" : "");
    if (flags.dry_run)
      return CommandResult{{{"world", world.name},
                            {"revision", Count(universe.revision.number)},
                            {"columns", Count(columns)},
                            {"dry_run", true}},
                           {"This would " + action + "."}};
    WK_RETURN_IF_ERROR(Confirm(action));
  }
  if (flags.force) WK_RETURN_IF_ERROR(RevokeAllIn(store, world.name));
  WK_ASSIGN_OR_RETURN(const Revision revision,
                      store.DeleteWorld(world.name, Author("worlds delete"), flags.forget));
  CommandResult result =
      Changed(world.name, revision, fmt::format("deleted world \"{}\"", world.name));
  result.json.Append("columns", counted.ok() ? Count(*counted) : Value());
  result.json.Append("dry_run", false);
  if (!for_good)
    result.notes.push_back(
        fmt::format("while history has it, `rollback --to {}` of that world brings it back",
                    revision.number - 1));
  return result;
}

absl::StatusOr<CommandResult> RunFork(const ForkFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));
  ForkRequest request{session.world().name, flags.name, Author("fork"), session.as_of()};
  if (flags.temporary) request.lifetime = flags.max_age.value_or(std::chrono::days(1));
  WK_ASSIGN_OR_RETURN(const Revision revision, session.store()->ForkWorld(request));
  CommandResult result =
      Changed(request.name, revision,
              fmt::format("forked world \"{}\" from \"{}\"{}", request.name, request.from,
                          flags.temporary ? " for " + FormatAge(request.lifetime) : ""));
  result.json.Append("forked_from", request.from);
  for (const UnfinishedJob& job : session.universe().jobs) {
    if (request.as_of == Revision() && std::ranges::count(job.worlds, request.from) > 0)
      result.notes.push_back(fmt::format("it is a copy of revision {}, before the unfinished {}",
                                         job.before, job.kind));
  }
  return result;
}

}  // namespace

void DeclareWorlds(const Command& program) {
  auto [worlds, flags] =
      program.Add("worlds", RunWorldList, "List, create, rename and delete worlds", "worlds");
  worlds.AsOf(flags.as_of)
      .Add("list", RunWorldList, flags, "List the worlds; the default", "worlds list --as-of 1d")
      .AsOf(flags.as_of);
  worlds.Add("create", RunWorldCreate, flags, "Make an empty world", "worlds create arena")
      .Text("NAME", flags.name, "The new world's name");
  worlds
      .Add("rename", RunWorldRename, flags, "Rename a world that nobody has claims in",
           "worlds rename arena old-arena")
      .Text("NAME", flags.name, "The world's name")
      .Text("NEW", flags.new_name, "Its new name");
  worlds
      .Add("delete", RunWorldDelete, flags, "Delete a world; `rollback` can bring it back",
           "worlds delete old-arena --yes")
      .Text("NAME", flags.name, "The world's name")
      .Flag("--forget", flags.forget, "Free the space at once, by dropping its history")
      .Overwrites(flags);
}

void DeclareFork(const Command& program) {
  auto [command, flags] = program.Add("fork", RunFork, "Make a writable copy of a world, at once",
                                      "fork dungeon-7 --world dungeon --temporary");
  command.Text("NEW", flags.name, "The copy's name")
      .World(flags.world)
      .AsOf(flags.as_of)
      .Flag("--temporary", flags.temporary,
            "The copy ends by itself, keeps no history and stays out of backups")
      .Age("--max-age", flags.max_age, "How long a temporary copy lasts (default 1d)")
      .Needs([&flags] { return flags.temporary || !flags.max_age; }, "--max-age needs --temporary");
}

}  // namespace worldkeep::cli
