#include "cli/commands/map/map.h"

#include <filesystem>
#include <fstream>

#include "chunks/holder_values.h"
#include "cli/commands/commands.h"
#include "cli/commands/inspect/scan.h"
#include "cli/commands/inspect/totals.h"
#include "cli/games.h"
#include "cli/output/confirm.h"
#include "client/find_claims.h"
#include "compare/scope_walk.h"
#include "jobs/prune_task.h"
#include "map/chart.h"
#include "util/files.h"

namespace worldkeep::cli {
namespace {

using map::Chart;

bool IsPng(const std::string& path) {
  std::error_code ignored;
  std::string start(4, '\0');
  if (std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89PNG";
}

// The least area that has all columns of the part.
absl::StatusOr<Area> BoundsOf(RecordReader& reader, const ListRequest& columns) {
  std::optional<Area> bounds;
  WK_RETURN_IF_ERROR(reader.ListAll(columns, [&bounds](const Listing& listing) {
    for (const ListedObject& object : listing.objects) {
      const ColumnPos at = object.address.column;
      const auto [min, max] = bounds.value_or(Area{at, at});
      bounds = {{std::min(min.x, at.x), std::min(min.z, at.z)},
                {std::max(max.x, at.x), std::max(max.z, at.z)}};
    }
    return absl::OkStatus();
  }));
  if (!bounds)
    return FailedPrecondition("world \"{}\" has no columns{}", columns.owner,
                              columns.area ? " in that area" : "");
  return *bounds;
}

// Returns how many it marked.
absl::StatusOr<uint64_t> MarkClaims(RemoteStore& store, const Scope& scope, Area bounds,
                                    Chart& chart, Chart::Captions& captions) {
  WK_ASSIGN_OR_RETURN(const Claims claims, FindClaims(store, {scope.world, bounds}));
  for (const ClaimInfo& claim : claims.claims) {
    const std::string holder = claims.HolderOf(claim);
    auto place = std::ranges::find(captions.classes, holder);
    if (place == captions.classes.end()) place = captions.classes.insert(place, holder);
    const auto value = static_cast<double>(place - captions.classes.begin() + 1);
    if (claim.target.kind == ObjectKind::kColumn) chart.MarkColumn(claim.target.column, value);
    if (claim.target.kind != ObjectKind::kWorld) continue;
    WK_RETURN_IF_ERROR(
        store.ListAll({ObjectKind::kColumn, scope.world, bounds}, [&](const Listing& listing) {
          for (const ListedObject& object : listing.objects)
            chart.MarkColumn(object.address.column, value);
          return absl::OkStatus();
        }));
  }
  return claims.claims.size();
}

absl::StatusOr<uint64_t> MarkChanges(const ReadSession& session, const When& since,
                                     const ScopePart& part, Chart& chart,
                                     Chart::Captions& captions) {
  WK_ASSIGN_OR_RETURN(const auto then,
                      PastReader::Open(*session.store(), since, {part.list.owner}));
  then->FollowRenames(session.universe());
  captions.overlay = fmt::format("since revision {}", then->point().revision.number);
  captions.classes = {"changed", "added", "removed"};
  uint64_t count = 0;
  std::vector<std::string> gaps;
  WK_RETURN_IF_ERROR(ListPairs(
      IfItHas(then.get(), *then->Describe(), part), &session.reader(), part, gaps,
      [&](const ListedPair& pair) {
        if (pair.unchanged()) return absl::OkStatus();
        chart.MarkColumn(pair.address.column, !pair.was_there() ? 2 : pair.is_there() ? 1 : 3);
        ++count;
        return absl::OkStatus();
      }));
  return count;
}

absl::StatusOr<uint64_t> MarkPrune(RecordReader& reader, const JobOrder& order, Chart& chart,
                                   Chart::Captions& captions) {
  WK_ASSIGN_OR_RETURN(const PruneChoice choice, PruneChoice::Make(reader, order));
  captions.classes = {"would go"};
  uint64_t count = 0;
  const auto mark = [&](const Listing& listing) {
    for (const ListedObject& column : listing.objects) {
      if (!choice.MayGo(column)) continue;
      chart.MarkColumn(column.address.column, 1);
      ++count;
    }
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(
      reader.ListAll({ObjectKind::kColumn, order.scope.world, order.scope.area}, mark));
  return count;
}

// For the overlays that the column's content gives.
uint64_t MarkContent(const std::string& overlay, const StoredObject& stored, Document& object,
                     const Holder<ChunkStore>& column, Chart& chart) {
  uint64_t count = 0;
  if (overlay == "entities") {
    ForEachHolder(stored.address, object, [&](const HolderLocation& spot) {
      if (spot.kind != HolderLocation::Kind::kEntity || spot.nested) return;
      chart.MarkBlock(BlockOf(spot.position.value_or(Vector3{HUGE_VAL}))
                          .value_or(BlockInColumn(stored.address.column, 0)));
      ++count;
    });
    return count;
  }
  count = overlay == "bytes" ? BytesOf(stored) : TickingBlocksOf(column);
  chart.MarkColumn(stored.address.column, static_cast<double>(count));
  return count;
}

}  // namespace

absl::StatusOr<CommandResult> RunMap(const MapFlags& flags) {
  WK_RETURN_IF_ERROR(ConfirmOverwrite(flags.path, flags.yes || IsPng(flags.path)));
  WK_ASSIGN_OR_RETURN(Scan scan, Scan::Open(flags, false));
  const ReadSession& session = scan.session();
  const ScopePart& part = scan.parts().front();
  WK_ASSIGN_OR_RETURN(const Area bounds, BoundsOf(session.reader(), part.list));
  WK_ASSIGN_OR_RETURN(const map::Looks looks,
                      LooksOf(session.reader(), session.world(), flags.colours));
  Chart chart(bounds, flags.size, looks);
  const std::string overlay = flags.since ? "changes" : flags.overlay.value_or("");
  Chart::Captions captions{
      fmt::format("{}, revision {}{}", part.list.owner, session.universe().revision.number,
                  flags.slice ? fmt::format(", at y {}", *flags.slice) : ""),
      overlay};
  uint64_t marked = 0;
  if (std::optional<JobOrder> order = flags.prune) {
    order->scope.world = part.list.owner;
    WK_ASSIGN_OR_RETURN(marked, MarkPrune(session.reader(), *order, chart, captions));
  } else if (overlay == "claims" || overlay == "changes") {
    WK_ASSIGN_OR_RETURN(
        marked, overlay == "claims"
                    ? MarkClaims(*session.store(), {part.list.owner}, bounds, chart, captions)
                    : MarkChanges(session, *flags.since, part, chart, captions));
  }

  map::TerrainView view(looks, flags.slice);
  uint64_t columns = 0;
  scan.on_unread = [&chart](const Address& address) { chart.AddUnread(address.column); };
  WK_RETURN_IF_ERROR(scan.Run(
      "drawing", kCells | (overlay == "entities" ? kEntities : 0),
      [](const Document&) { return true; },
      [&](const StoredObject& stored, Document& object) -> absl::Status {
        if (!UnreadPartsOf(object, kCells).empty()) return absl::OkStatus();
        WK_ASSIGN_OR_RETURN(const auto column,
                            Holder<ChunkStore>::Decode(Schema::Default().chunks(), object));
        chart.AddTerrain(stored.address.column, view.Of(column));
        if (overlay == "entities" || overlay == "bytes" || overlay == "ticking")
          marked += MarkContent(overlay, stored, object, column, chart);
        ++columns;
        return absl::OkStatus();
      }));
  const auto largest = static_cast<uint64_t>(chart.largest());
  captions.largest = (overlay == "bytes" ? ByteSize(largest) : Grouped(largest)) + " a column";
  WK_ASSIGN_OR_RETURN(const std::string png, chart.Draw(captions).ToPng());
  WK_RETURN_IF_ERROR(ReplaceFile(flags.path, png));

  const auto block = [](int32_t column, int last) {
    return Count(int64_t{column} * kSectionSize + last);
  };
  const auto [left, top, width, height] = chart.frame();
  Table table({"columns", "area", "blocks_per_pixel", "frame", "marked"});
  table.Add({Count(columns),
             Array{block(bounds.min.x, 0), block(bounds.min.z, 0), block(bounds.max.x, 31),
                   block(bounds.max.z, 31)},
             chart.blocks_per_pixel(), Array{left, top, width, height},
             overlay.empty() ? Value() : Count(marked)});
  CommandResult result = table.AsOne();
  result.json.Append("material_totals", JsonOf(chart.materials()));
  if (chart.blocks_per_pixel() > 1)
    result.notes.emplace_back("it is scaled down; --area or --size shows more");
  scan.Finish(result);
  return result;
}

void DeclareMap(const Command& program) {
  auto [command, flags] = program.Add("map", RunMap, "Draw a world from above",
                                      "map spawn.png --area -500,-500,500,500 --overlay ticking");
  command.Text("OUT", flags.path, "The PNG file to write")
      .World(flags.world)
      .Area(flags.area)
      .AsOf(flags.as_of)
      .Number("--slice", "Y", INT32_MIN, flags.slice, "Cut the world at this height")
      .Choice("--overlay", {"ticking", "entities", "bytes", "claims", "changes"}, flags.overlay,
              "Draw this over the terrain")
      .Point("--since", flags.since, "Draw the columns that have changed since this point")
      .Number("--size", "PIXELS", 64, flags.size,
              "The most pixels that a side of the terrain may have (default 2048)")
      .Text("--colors", "FILE", flags.colours,
            "For Luanti: its nodes' colours, as in minetestmapper's colors.txt")
      .Flag("--yes", flags.yes, "Replace a file that is not a picture")
      .Needs([&flags] { return flags.size <= 8192; }, "--size is at most 8192")
      .Needs(
          [&flags] {
            return flags.overlay.value_or(flags.since ? "changes" : "") == "changes"
                       ? flags.since.has_value()
                       : !flags.since;
          },
          "--overlay changes goes with --since, and no other does");
}

}  // namespace worldkeep::cli
