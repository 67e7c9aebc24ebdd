#include "cli/commands/choose.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/output/progress_bar.h"
#include "cli/commands/saves/write_back.h"
#include "util/errors.h"
#include "hytale/import.h"
#include "jobs/copy_task.h"

namespace worldkeep::cli {
namespace {

constexpr const char* kCopyAction = "overwrite those with the copy";

// The save is imported into a universe of its own, and the job runs here.
absl::StatusOr<Job> CopyFromSave(const Session& session, const Arguments& arguments,
                                 JobOrder order) {
  WK_ASSIGN_OR_RETURN(hytale::Save save, hytale::Save::Find(arguments.from_save.value_or("")));
  const std::string world = arguments.from.value_or(save.worlds.front().name);
  save.universe.reset();
  const Area area = order.box.value_or(Box()).columns();
  const hytale::RegionPos min = hytale::RegionPos::Of(area.min);
  const hytale::RegionPos max = hytale::RegionPos::Of(area.max);
  for (hytale::SaveWorld& each : save.worlds) {
    std::erase_if(each.regions, [&](const auto& region) {
      return !Area{{min.x, min.z}, {max.x, max.z}}.Contains({region.first.x, region.first.z});
    });
  }
  WK_ASSIGN_OR_RETURN(const Session source, Session::Scratch(arguments.target));
  WK_RETURN_IF_ERROR(
      hytale::Import(save, *source.store(), {.world = world, .as = "source"}).status());
  order.plan = fmt::format("{} {}", save.worlds.front().identity, world);
  return AskAndRun(arguments, kCopyAction, [&](bool dry_run) {
    ProgressBar progress(dry_run ? "looking" : "copying");
    return worldkeep::RunCopy(*session.store(), *source.store(), "source",
                              {{Uuid::Random()}, order, Author("copy")},
                              OptionsWith(progress, dry_run));
  });
}

}  // namespace

absl::StatusOr<CommandResult> RunCopy(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  RemoteStore& store = *session.store();
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(universe, arguments.world));
  JobOrder order{.kind = JobKind::kCopy,
                 .force = arguments.force,
                 .box = arguments.box,
                 .offset = arguments.offset};
  if (const std::optional<Area>& area = arguments.area) {
    constexpr int32_t kReach = kMaxSectionY * kSectionSize / 2;  // any height
    order.box = {BlockInColumn(area->min, 0), BlockInColumn(area->max, kMapCells - 1)};
    order.box->min.y = -kReach;
    order.box->max.y = kReach;
  }
  WK_ASSIGN_OR_RETURN(const Area destination, DestinationOf(order));
  order.scope = {world.name, destination};
  if (!arguments.from_save) {
    order.from = arguments.from.value_or(world.name);
    WK_ASSIGN_OR_RETURN(const Point point,
                        store.Resolve({arguments.as_of.value_or(When()), {order.from}}));
    order.to = point.revision;
  }
  WK_ASSIGN_OR_RETURN(const Job job, arguments.from_save
                                         ? CopyFromSave(session, arguments, order)
                                         : Order(session, arguments, order, kCopyAction));
  CommandResult result = DescribeJob(job, arguments.dry_run);
  const BlockPos low = BlockInColumn(destination.min, 0);
  const BlockPos high = BlockInColumn(destination.max, kMapCells - 1);
  result.lines.insert(result.lines.begin(),
                       fmt::format("into world \"{}\", --area {},{},{},{}", world.name, low.x,
                                   low.z, high.x, high.z));
  WK_RETURN_IF_ERROR(NoteSaveUnchanged(store, job, result));
  return result;
}

}  // namespace worldkeep::cli
