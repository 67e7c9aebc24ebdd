
#include "worldkeep/cli/command.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {
namespace {

void DeclareLooking(const Command& program) {
  Arguments& a = program.arguments();
  const auto take_limit = [&a](size_t count) { a.limit = count; };
  program.Add("log", RunLog, "Show who changed what, and when", "log --area 0,0,99,99 --since 2h")
      .World("Only changes to this world")
      .Area()
      .Player()
      .Text("--author", "TEXT", a.author, "Only those whose author has this in it")
      .Point("--since", a.since, "Only those after this")
      .AsOf()
      .Number("--limit", "COUNT", 1, take_limit, "The newest so many (default 50)");
  program.Add("diff", RunDiff, "Show what differs between two points", "diff 2h --area 0,0,99,99")
      .Point("FROM", a.since, "A revision, a snapshot, a time or an age")
      .Point("[TO]", a.as_of, "Default: now")
      .World("Only this world")
      .Area()
      .Player()
      .Number("--limit", "COUNT", 0, take_limit,
              "The differences to list for each object (default 10)");

  const Command snapshot =
      program.Add("snapshot", RunSnapshotList, "Keep a point of history under a name",
                  "snapshot create before-event");
  snapshot.Add("list", RunSnapshotList, "The default; with those of imports and jobs",
               "snapshot list");
  snapshot
      .Add("create", RunSnapshotCreate, "Keep the universe as it is, or was",
           "snapshot create last-night --as-of 12h")
      .Text("NAME", a.name, "")
      .AsOf();
  snapshot
      .Add("delete", RunSnapshotDelete, "Let go of what only it keeps",
           "snapshot delete last-night --yes")
      .Text("NAME", a.name, "")
      .Confirms();

  program
      .Add("history", RunHistory, "Show or set how much history is kept",
           "history --max-age 30d --max-size 8192")
      .Age("--max-age", a.max_age, "At first 7d")
      .Number(
          "--max-size", "MIB", 0, [&a](size_t size) { a.max_bytes = size << 20; }, "At first 2048")
      .Confirms();
}

void DeclareJobs(const Command& program) {
  Arguments& a = program.arguments();
  program
      .Add("rollback", RunRollback, "Put an area, a player or a world back as it was",
           "rollback --to 2h --area 0,0,99,99")
      .Point("--to", a.as_of, "A revision, a snapshot, a time or an age")
      .Required()
      .World()
      .Area()
      .Player()
      .Flag("--all", a.all, "Every world and every player")
      .Force()
      .Confirms()
      .Needs(
          [](const Arguments& given) {
            return !given.all || (!given.world && !given.area && !given.player && !given.group);
          },
          "--all takes no --world, --area, --player or --group");
  program
      .Add("migrate", RunMigrate, "Rename, replace or drop blocks, components, fields and values",
           "migrate plan.json --dry-run")
      .Text("PLAN", a.path, "A JSON file of steps")
      .World("Only this world; default: all worlds and players")
      .Area()
      .Player()
      .Force()
      .Confirms();
  const auto take_centre = [&a](const std::string& text) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const std::vector<int32_t> at, ParseNumbers(text, 2, "X,Z"));
    a.around = {at[0], 0, at[1]};
    return absl::OkStatus();
  };
  program
      .Add("prune", RunPrune, "Delete the columns that meet all of the conditions",
           "prune --beyond 5000 --untouched")
      .World()
      .Area()
      .Number(
          "--beyond", "BLOCKS", 0, [&a](size_t radius) { a.beyond = radius; },
          "Those that lie wholly further away than this")
      .Parsed("--around", "X,Z", take_centre, "From where; default 0,0")
      .Flag("--untouched", a.untouched,
            "Those that have not changed since they were imported or first saved")
      .Flag("--forget", a.forget, "Free the space at once, by dropping the world's history")
      .Force()
      .Confirms()
      .Needs([](const Arguments& given) { return given.area || given.beyond || given.untouched; },
             "say which columns: --area, --beyond or --untouched")
      .Needs([](const Arguments& given) { return given.beyond || !given.around; },
             "--around needs --beyond");

  const Command jobs = program.Add(
      "jobs", RunJobList, "Show imports, rollbacks, restores, prunes and migrations", "jobs");
  jobs.Add("list", RunJobList, "The default", "jobs list");
  jobs.Add("resume", RunJobResume, "See an unfinished job through", "jobs resume 3fa85f64")
      .Text("JOB", a.name, "");
  jobs.Add("cancel", RunJobCancel, "Give one up; what it has changed stays changed",
           "jobs cancel 3fa85f64")
      .Text("JOB", a.name, "");
  program
      .Add("compact", RunCompact, "Give back the space of what has been deleted or trimmed",
           "compact --dense --world archive")
      .World("Only this world")
      .Flag("--dense", a.dense, "Repack the records first: a third smaller, and slow to unpack");
}

void DeclareWorlds(const Command& program) {
  Arguments& a = program.arguments();
  Command worlds =
      program.Add("worlds", RunWorldList, "List, create, rename and delete worlds", "worlds");
  worlds.AsOf().Add("list", RunWorldList, "The default", "worlds list --as-of 1d").AsOf();
  worlds.Add("create", RunWorldCreate, "Make an empty world", "worlds create arena")
      .Text("NAME", a.name, "");
  worlds
      .Add("rename", RunWorldRename, "Rename a world that nobody has claims in",
           "worlds rename arena old-arena")
      .Text("NAME", a.name, "")
      .Text("NEW", "", a.as, "");
  worlds
      .Add("delete", RunWorldDelete, "Delete a world; `rollback` can bring it back",
           "worlds delete old-arena --yes")
      .Text("NAME", a.name, "")
      .Flag("--forget", a.forget, "Free the space at once, by dropping its history")
      .Force()
      .Confirms();
  program
      .Add("fork", RunFork, "Make a writable copy of a world, at once",
           "fork dungeon-7 --world dungeon --temporary")
      .Text("NEW", a.name, "")
      .World()
      .AsOf()
      .Flag("--temporary", a.temporary,
            "It ends by itself, keeps no history and stays out of backups")
      .Age("--max-age", a.max_age, "When it ends; default 1d")
      .Needs([](const Arguments& given) { return given.temporary || !given.max_age; },
             "--max-age needs --temporary");
}

}  // namespace

void DeclareHistoryCommands(const Command& program) {
  DeclareWorlds(program);
  DeclareLooking(program);
  DeclareJobs(program);
}

}  // namespace worldkeep::cli
