#include "absl/strings/ascii.h"
#include "cli/commands/commands.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/commands/map/map.h"
#include "cli/commands/saves/write_back.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

struct PruneFlags : ReadFlags, ChangeFlags {
  std::optional<uint32_t> beyond;
  std::optional<BlockPos> around;
  bool untouched = false;
  std::vector<std::string> keep_blocks;
  uint32_t margin = 0;
  std::optional<std::string> map;
  bool forget = false;
};

// Its world is still to be chosen.
JobOrder PruneOrderOf(const PruneFlags& flags) {
  JobOrder order{.kind = JobKind::kPrune,
                 .scope = {"", flags.area},
                 .force = flags.force,
                 .untouched = flags.untouched,
                 .forget = flags.forget,
                 .keep_blocks = flags.keep_blocks,
                 .margin = flags.margin};
  const BlockPos centre = flags.around.value_or(BlockPos());
  if (flags.beyond) order.beyond = {centre.x, centre.z, *flags.beyond};
  return order;
}

absl::StatusOr<CommandResult> RunPrune(const PruneFlags& flags) {
  JobOrder order = PruneOrderOf(flags);
  if (flags.map) {
    MapFlags drawing{flags, *flags.map, flags.yes, "prune"};
    drawing.prune = order;
    WK_RETURN_IF_ERROR(RunMap(drawing).status());
  }
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(flags.target, false));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, session.store()->Describe());
  WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(universe, flags.world));
  order.scope.world = world.name;
  WK_ASSIGN_OR_RETURN(
      const Job job,
      Order(*session.store(), flags, order,
            flags.forget
                ? "delete those columns for good, and all history and restore points of their world"
                : "delete those columns"));
  CommandResult result = DescribeJob(job, flags.dry_run);
  const Counts& counts = job.step.report.counts;
  if (!flags.forget && counts.contains("bytes"))
    result.notes.emplace_back(
        "the space comes back as history and restore points let go of them; --forget frees it at "
        "once");
  WK_RETURN_IF_ERROR(NoteSaveUnchanged(*session.store(), job, result));
  return result;
}

}  // namespace

void DeclarePrune(const Command& program) {
  auto [command, flags] =
      program.Add("prune", RunPrune, "Delete the columns that meet all of the conditions",
                  "prune --beyond 5000 --untouched");
  const auto take_centre = [&flags](const std::string& text) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const std::vector<int32_t> at, ParseNumbers(text, 2, "X,Z"));
    flags.around = {at[0], 0, at[1]};
    return absl::OkStatus();
  };
  command.World(flags.world)
      .Area(flags.area)
      .Number("--beyond", "BLOCKS", 0, flags.beyond,
              "Only columns that lie wholly further away than this")
      .Parsed("--around", "X,Z", take_centre, "The centre for --beyond (default 0,0)")
      .Flag("--untouched", flags.untouched,
            "Only columns that are known to be as they were generated")
      .Parsed(
          "--keep-blocks", "PATTERNS",
          [&flags](const std::string& text) {
            for (const std::string_view each : Split(text, ','))
              absl::StripAsciiWhitespace(&flags.keep_blocks.emplace_back(each));
            return std::ranges::count(flags.keep_blocks, "") == 0 ? absl::OkStatus()
                                                                  : Invalid("has an empty name");
          },
          "Only columns that have no such block; commas between names or patterns")
      .Number("--margin", "BLOCKS", 0, flags.margin,
              "Keep this much around each column that --untouched or --keep-blocks keeps")
      .Text("--map", "OUT", flags.map, "Draw what would go, as a PNG")
      .Flag("--forget", flags.forget, "Free the space at once, by dropping the world's history")
      .Overwrites(flags)
      .Needs(
          [&flags] {
            return flags.area || flags.beyond || flags.untouched || !flags.keep_blocks.empty();
          },
          "say which columns: --area, --beyond, --keep-blocks or --untouched")
      .Needs(
          [&flags] { return flags.margin == 0 || flags.untouched || !flags.keep_blocks.empty(); },
          "--margin needs --keep-blocks or --untouched")
      .Needs([&flags] { return flags.beyond || !flags.around; }, "--around needs --beyond");
}

}  // namespace worldkeep::cli
