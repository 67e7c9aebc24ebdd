#include "cli/commands/commands.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/commands/saves/write_back.h"

namespace worldkeep::cli {
namespace {

absl::StatusOr<CommandResult> RunRollback(const WriteBackFlags& flags, RemoteStore& store) {
  std::optional<WriteBack> write_back;
  if (flags.into) WK_RETURN_IF_ERROR(write_back.emplace(store, flags).CatchUp());
  const WriteBackFlags& asked = write_back ? write_back->flags() : flags;
  absl::StatusOr<Scope> scope = ChooseScope(store, asked);
  if (asked.player && !scope.ok()) {  // the player may be gone, or have had that name only then
    WK_ASSIGN_OR_RETURN(const auto then, PastReader::Open(store, *asked.as_of));
    if (auto earlier = ChooseScope(*then, asked); earlier.ok()) scope = *earlier;
  }
  WK_RETURN_IF_ERROR(scope.status());
  if (scope->is_everything() && !asked.all) {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
    WK_ASSIGN_OR_RETURN(
        const WorldInfo world,
        ChooseWorld(universe, write_back ? write_back->main_world() : std::nullopt));
    scope->world = world.name;
  }
  if (asked.box) scope->area = asked.box->columns();
  if (write_back) WK_RETURN_IF_ERROR(write_back->CheckBeforeJob(*scope));
  // Resolved once, so that what is done is what was shown.
  WK_ASSIGN_OR_RETURN(const Point to, store.Resolve({*asked.as_of, *scope}));
  const std::string point = DescribePoint(to);
  WK_ASSIGN_OR_RETURN(const Job job, Order(store, asked,
                                           {.kind = JobKind::kRollback,
                                            .scope = *scope,
                                            .force = asked.force,
                                            .to = to.revision,
                                            .box = asked.box,
                                            .inventory = asked.inventory},
                                           "put that back to " + point));
  CommandResult result = DescribeJob(job, asked.dry_run);
  result.json.Append("to_revision", Count(to.revision.number));
  result.lines.insert(result.lines.begin(), "back to " + point);
  WK_RETURN_IF_ERROR(write_back ? write_back->AfterJob(*scope, result)
                                : NoteSaveUnchanged(store, job, result));
  return result;
}

}  // namespace

void DeclareRollback(const Command& program) {
  auto [command, flags] =
      program.Add("rollback", RunRollback, "Put an area, a player or a world back as it was",
                  "rollback --to 2h --area 0,0,99,99");
  command
      .Point("--to", flags.as_of,
             "The point to go back to: a revision, a snapshot, a time or an age")
      .Required()
      .Scope(flags)
      .Box(flags.box, "Exactly the cells, block entities and entities between these corners")
      .Flag("--inventory", flags.inventory, "Only the items of --player")
      .All(flags, "Every world and every player")
      .Into(flags, "Import this save of a stopped server first, and write the result into it")
      .Overwrites(flags)
      .Needs(
          [&flags] {
            return !flags.box || (!flags.area && !flags.player && !flags.group && !flags.all);
          },
          "--box takes no --area, --player, --group or --all")
      .Needs([&flags] { return !flags.inventory || (flags.player && !flags.world && !flags.area); },
             "--inventory needs --player, and takes no --world or --area");
}

}  // namespace worldkeep::cli
