#include "cli/commands/commands.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/commands/saves/write_back.h"
#include "cli/games.h"
#include "cli/output/progress_bar.h"
#include "jobs/copy_task.h"
#include "saves/import.h"

namespace worldkeep::cli {
namespace {

struct CopyFlags : ReadFlags, ChangeFlags {
  std::optional<std::string> from;
  std::optional<std::string> from_save;
  std::optional<Box> box;
  BlockPos offset;
};

constexpr const char* kCopyAction = "overwrite those with the copy";

// The save is imported into a universe of its own, and the job runs here.
absl::StatusOr<Job> CopyFromSave(RemoteStore& store, const CopyFlags& flags, JobOrder order) {
  WK_ASSIGN_OR_RETURN(const auto save, FindSave(flags.from_save.value_or("")));
  const std::string world = flags.from.value_or(save->worlds.front().name);
  save->universe.reset();
  const Area area = order.box.value_or(Box()).columns();
  const saves::RegionPos min = saves::RegionPos::Of(area.min);
  const saves::RegionPos max = saves::RegionPos::Of(area.max);
  for (saves::SaveWorld& each : save->worlds) {
    std::erase_if(each.regions, [&](const auto& region) {
      return !Area{{min.x, min.z}, {max.x, max.z}}.Contains({region.first.x, region.first.z});
    });
  }
  WK_ASSIGN_OR_RETURN(const Session source, Session::Scratch(flags.target));
  WK_RETURN_IF_ERROR(
      saves::Import(*save, *source.store(), {.world = world, .as = "source"}).status());
  order.plan = fmt::format("{} {}", save->worlds.front().identity, world);
  return AskAndRun(flags, kCopyAction, [&](bool dry_run) {
    ProgressBar progress(dry_run ? "looking" : "copying");
    return worldkeep::RunCopy(store, *source.store(), "source",
                              {{Uuid::Random()}, order, Author("copy")},
                              OptionsWith(progress, dry_run));
  });
}

absl::StatusOr<CommandResult> RunCopy(const CopyFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(universe, flags.world));
  JobOrder order{
      .kind = JobKind::kCopy, .force = flags.force, .box = flags.box, .offset = flags.offset};
  if (const std::optional<Area>& area = flags.area) {
    constexpr int32_t kReach = kMaxSectionY * kSectionSize / 2;  // any height
    order.box = {BlockInColumn(area->min, 0), BlockInColumn(area->max, kMapCells - 1)};
    order.box->min.y = -kReach;
    order.box->max.y = kReach;
  }
  WK_ASSIGN_OR_RETURN(const Area destination, DestinationOf(order));
  order.scope = {world.name, destination};
  if (!flags.from_save) {
    order.from = flags.from.value_or(world.name);
    WK_ASSIGN_OR_RETURN(const Point point,
                        store.Resolve({flags.as_of.value_or(When()), {order.from}}));
    order.to = point.revision;
  }
  WK_ASSIGN_OR_RETURN(const Job job, flags.from_save ? CopyFromSave(store, flags, order)
                                                     : Order(store, flags, order, kCopyAction));
  CommandResult result = DescribeJob(job, flags.dry_run);
  const BlockPos low = BlockInColumn(destination.min, 0);
  const BlockPos high = BlockInColumn(destination.max, kMapCells - 1);
  result.lines.insert(result.lines.begin(), fmt::format("into world \"{}\", --area {},{},{},{}",
                                                        world.name, low.x, low.z, high.x, high.z));
  WK_RETURN_IF_ERROR(NoteSaveUnchanged(store, job, result));
  return result;
}

}  // namespace

void DeclareCopy(const Command& program) {
  auto [command, flags] =
      program.Add("copy", RunCopy, "Copy an area or a box to another place, world or universe",
                  "copy --from creative --area 0,0,99,99 --offset 640,0");
  const auto take_offset = [&flags](const std::string& text) -> absl::Status {
    const bool flat = std::ranges::count(text, ',') == 1;
    WK_ASSIGN_OR_RETURN(const std::vector<int32_t> by,
                        ParseNumbers(text, flat ? 2 : 3, "X,Z or X,Y,Z"));
    flags.offset = {by.front(), flat ? 0 : by[1], by.back()};
    return absl::OkStatus();
  };
  command.World(flags.world, "The world to copy into (default: the only one, else \"default\")")
      .Text("--from", "NAME", flags.from,
            "The world to copy from (default: that one, or the save's main one)")
      .Text("--from-save", "SAVE", flags.from_save, "The save or archive that has that world")
      .AsOf(flags.as_of)
      .Area(flags.area)
      .Box(flags.box, "Exactly the cells between these corners")
      .Parsed("--offset", "X,Y,Z", take_offset, "How far to move it, in blocks; or X,Z")
      .Overwrites(flags)
      .Needs([&flags] { return flags.area.has_value() != flags.box.has_value(); },
             "give either --area or --box")
      .Needs([&flags] { return !flags.from_save || !flags.as_of; }, "a save has no --as-of");
}

}  // namespace worldkeep::cli
