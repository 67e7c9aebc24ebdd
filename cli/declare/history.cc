#include <algorithm>

#include "absl/strings/ascii.h"
#include "cli/parser/command.h"
#include "util/errors.h"
#include "util/text.h"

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

  program.Add("blame", RunBlame, "List the changes of one cell and its container", "blame 20 73 19")
      .Position()
      .World()
      .Limit(1, "The changes to list, newest first (default 50)");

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
      .Box("Exactly the cells, block entities and entities between these corners")
      .Flag("--inventory", a.inventory, "Only the items of --player")
      .All("Every world and every player")
      .Into("Import this save of a stopped server first, and write the result into it")
      .Force()
      .Confirms()
      .Needs(
          [](const Arguments& given) {
            return !given.box || (!given.area && !given.player && !given.group && !given.all);
          },
          "--box takes no --area, --player, --group or --all")
      .Needs(
          [](const Arguments& given) {
            return !given.inventory || (given.player && !given.world && !given.area);
          },
          "--inventory needs --player, and takes no --world or --area");
  const auto take_offset = [&a](const std::string& text) -> absl::Status {
    const bool flat = std::ranges::count(text, ',') == 1;
    WK_ASSIGN_OR_RETURN(const std::vector<int32_t> by,
                        ParseNumbers(text, flat ? 2 : 3, "X,Z or X,Y,Z"));
    a.offset = {by.front(), flat ? 0 : by[1], by.back()};
    return absl::OkStatus();
  };
  program
      .Add("copy", RunCopy, "Copy an area or a box to another place, world or universe",
           "copy --from creative --area 0,0,99,99 --offset 640,0")
      .World("The world to copy into (default: the only one, else \"default\")")
      .Text("--from", "NAME", a.from,
            "The world to copy from (default: that one, or the save's main one)")
      .Text("--from-save", "SAVE", a.from_save, "The save or archive that has that world")
      .AsOf()
      .Area()
      .Box("Exactly the cells between these corners")
      .Parsed("--offset", "X,Y,Z", take_offset, "How far to move it, in blocks; or X,Z")
      .Force()
      .Confirms()
      .Needs([](const Arguments& given) { return given.area.has_value() != given.box.has_value(); },
             "give either --area or --box")
      .Needs([](const Arguments& given) { return !given.from_save || !given.as_of; },
             "a save has no --as-of");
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
      .Flag("--untouched", a.untouched, "Only columns that are known to be as they were generated")
      .Parsed(
          "--keep-blocks", "PATTERNS",
          [&a](const std::string& text) {
            for (const std::string_view each : Split(text, ','))
              absl::StripAsciiWhitespace(&a.keep_blocks.emplace_back(each));
            return std::ranges::count(a.keep_blocks, "") == 0 ? absl::OkStatus()
                                                              : Invalid("has an empty name");
          },
          "Only columns that have no such block; commas between names or patterns")
      .Number(
          "--margin", "BLOCKS", 0, [&a](size_t margin) { a.margin = margin; },
          "Keep this much around each column that --untouched or --keep-blocks keeps")
      .Text("--map", "OUT", a.map, "Draw what would go, as a PNG")
      .Flag("--forget", a.forget, "Free the space at once, by dropping the world's history")
      .Force()
      .Confirms()
      .Needs(
          [](const Arguments& given) {
            return given.area || given.beyond || given.untouched || !given.keep_blocks.empty();
          },
          "say which columns: --area, --beyond, --keep-blocks or --untouched")
      .Needs(
          [](const Arguments& given) {
            return given.margin == 0 || given.untouched || !given.keep_blocks.empty();
          },
          "--margin needs --keep-blocks or --untouched")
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
