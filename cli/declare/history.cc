#include "worldkeep/cli/command.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {
namespace {

void DeclareLooking(const Command& program) {
  Arguments& a = program.arguments();
  program.Add("log", RunLog, "Show who changed what, and when", "log --area 0,0,99,99 --since 2h")
      .World("Only changes to this world")
      .Area()
      .Player()
      .Text("--author", "TEXT", a.author, "Only changes whose author has this in it")
      .Point("--since", a.since, "Only changes after this point")
      .AsOf()
      .Limit(1, "The entries to list, newest first (default 50)");
  program.Add("diff", RunDiff, "Show what differs between two points", "diff 2h --area 0,0,99,99")
      .Point("FROM", a.since, "The earlier point: a revision, a snapshot, a time or an age")
      .Point("[TO]", a.as_of, "The later point (default now)")
      .World("Only this world")
      .Area()
      .Player()
      .Limit(0, "The differences to list for each object (default 10)");

  const Command snapshot =
      program.Add("snapshot", RunSnapshotList, "Keep a point of history under a name",
                  "snapshot create before-event");
  snapshot.Add("list", RunSnapshotList,
               "List the snapshots, with those of imports and jobs; the default", "snapshot list");
  snapshot
      .Add("create", RunSnapshotCreate, "Keep the universe as it is, or was",
           "snapshot create last-night --as-of 12h")
      .Text("NAME", a.name, "The new snapshot's name")
      .AsOf();
  snapshot
      .Add("delete", RunSnapshotDelete, "Delete a snapshot, and let go of what only it keeps",
           "snapshot delete last-night --yes")
      .Text("NAME", a.name, "The snapshot's name")
      .Confirms();

  program
      .Add("history", RunHistory, "Show or set how much history is kept",
           "history --max-age 30d --max-size 8192")
      .Age("--max-age", a.max_age, "How long history is kept (at first 7d)")
      .Number(
          "--max-size", "MIB", 0, [&a](size_t size) { a.max_bytes = size << 20; },
          "How large history may grow (at first 2048)")
      .Confirms();
}

void DeclareJobs(const Command& program) {
  Arguments& a = program.arguments();
  program
      .Add("rollback", RunRollback, "Put an area, a player or a world back as it was",
           "rollback --to 2h --area 0,0,99,99")
      .Point("--to", a.as_of, "The point to go back to: a revision, a snapshot, a time or an age")
      .Required()
      .World()
      .Area()
      .Player()
      .All("Every world and every player")
      .Force()
      .Confirms();
  program
      .Add("migrate", RunMigrate, "Rename, replace or drop blocks, components, fields and values",
           "migrate plan.json --dry-run")
      .Text("PLAN", a.path, "A JSON file of steps")
      .World("Only this world (default: all worlds and players)")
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
          "Only columns that lie wholly further away than this")
      .Parsed("--around", "X,Z", take_centre, "The centre for --beyond (default 0,0)")
      .Flag("--untouched", a.untouched,
            "Only columns that have not changed since they were imported or first saved")
      .Flag("--forget", a.forget, "Free the space at once, by dropping the world's history")
      .Force()
      .Confirms()
      .Needs([](const Arguments& given) { return given.area || given.beyond || given.untouched; },
             "say which columns: --area, --beyond or --untouched")
      .Needs([](const Arguments& given) { return given.beyond || !given.around; },
             "--around needs --beyond");

  const Command jobs = program.Add(
      "jobs", RunJobList, "Show imports, rollbacks, restores, prunes and migrations", "jobs");
  jobs.Add("list", RunJobList, "List the jobs; the default", "jobs list");
  jobs.Add("resume", RunJobResume, "See an unfinished job through", "jobs resume 3fa85f64")
      .Text("JOB", a.name, "The job's id, as `jobs` shows it");
  jobs.Add("cancel", RunJobCancel, "Give a job up; what it has changed stays changed",
           "jobs cancel 3fa85f64")
      .Text("JOB", a.name, "The job's id, as `jobs` shows it");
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
  worlds.AsOf()
      .Add("list", RunWorldList, "List the worlds; the default", "worlds list --as-of 1d")
      .AsOf();
  worlds.Add("create", RunWorldCreate, "Make an empty world", "worlds create arena")
      .Text("NAME", a.name, "The new world's name");
  worlds
      .Add("rename", RunWorldRename, "Rename a world that nobody has claims in",
           "worlds rename arena old-arena")
      .Text("NAME", a.name, "The world's name")
      .Text("NEW", "", a.as, "Its new name");
  worlds
      .Add("delete", RunWorldDelete, "Delete a world; `rollback` can bring it back",
           "worlds delete old-arena --yes")
      .Text("NAME", a.name, "The world's name")
      .Flag("--forget", a.forget, "Free the space at once, by dropping its history")
      .Force()
      .Confirms();
  program
      .Add("fork", RunFork, "Make a writable copy of a world, at once",
           "fork dungeon-7 --world dungeon --temporary")
      .Text("NEW", a.name, "The copy's name")
      .World()
      .AsOf()
      .Flag("--temporary", a.temporary,
            "The copy ends by itself, keeps no history and stays out of backups")
      .Age("--max-age", a.max_age, "How long a temporary copy lasts (default 1d)")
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
