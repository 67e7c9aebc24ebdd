// The worlds, their tiles and their claims.
#include <algorithm>

#include "client/find_claims.h"
#include "console/api/routes.h"
#include "console/tiles/painter.h"

namespace worldkeep::console {
namespace {

Value BlocksOf(const Area& area) {
  const auto block = [](int32_t column, int within) {
    return Number(int64_t{column} * kSectionSize + within);
  };
  return Array{block(area.min.x, 0), block(area.min.z, 0), block(area.max.x, 31),
               block(area.max.z, 31)};
}

Answer ListWorlds(Visit& visit) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo* universe, visit.Universe());
  Array worlds;
  for (const WorldInfo& world : universe->worlds) {
    if (world.temporary) continue;
    const Heights heights = world.heights();
    worlds.emplace_back(
        Document{{"name", world.name},
                 {"game", world.origin.is_of_save() ? Text(world.traits().title) : ""},
                 {"imported", world.origin.world != 0},
                 {"incomplete", world.incomplete},
                 {"forkedFrom", world.forked_from},
                 {"minY", std::max(heights.min, kMinSectionY) * kSectionSize},
                 {"maxY", std::min(heights.max, kMaxSectionY) * kSectionSize + 31}});
  }
  return Json({{"worlds", std::move(worlds)}});
}

Answer DescribeLand(Indexes& indexes, Visit& visit) {
  WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
  WK_ASSIGN_OR_RETURN(const Indexes::Shared index, indexes.Of(visit.store(), moment));
  const ColumnIndex::Summary summary = index->Summarize();
  Value changed;
  if (const auto areas = index->ChangedSince(visit.Integer<uint64_t>("since").value_or(0))) {
    Array all(areas->size());
    std::ranges::transform(*areas, all.begin(), BlocksOf);
    changed = std::move(all);
  }
  return Json({{"revision", Number(index->moment().revision.number)},
               {"changed", std::move(changed)},
               {"edition", std::to_string(summary.fingerprint)},
               {"columns", Number(summary.columns)},
               {"bounds", summary.bounds ? BlocksOf(*summary.bounds) : Value()},
               {"northUp", index->looks().z_is_north},
               {"seaLevel", index->looks().sea_level}});
}

Answer DrawTile(Indexes& indexes, Painter& painter, Visit& visit) {
  // The page asks for the land before it asks for tiles anew.
  constexpr std::chrono::seconds kSlack(2);
  constexpr std::array kLayers = {"terrain", "ticking", "entities", "bytes", "changes"};
  const auto* layer = std::ranges::find(kLayers, visit.Get("layer"));
  if (layer == kLayers.end()) return Invalid("there is no such layer");
  TileRequest request{static_cast<map::Layer>(layer - kLayers.begin())};
  WK_ASSIGN_OR_RETURN(request.slice, visit.Slice());
  WK_ASSIGN_OR_RETURN(request.level, visit.Integer<int>("level"));
  WK_ASSIGN_OR_RETURN(request.x, visit.Integer<int32_t>("x"));
  WK_ASSIGN_OR_RETURN(request.y, visit.Integer<int32_t>("y"));
  request.known = visit.Integer<uint64_t>("known").value_or(0);
  WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
  WK_ASSIGN_OR_RETURN(request.index, indexes.Of(visit.store(), moment, kSlack));
  if (request.layer == map::Layer::kChanges) {
    WK_ASSIGN_OR_RETURN(const Moment other, visit.MomentAt("other"));
    WK_ASSIGN_OR_RETURN(request.before, indexes.Of(visit.store(), other, kSlack));
    if (other.revision.number > moment.revision.number) std::swap(request.before, request.index);
  }
  WK_ASSIGN_OR_RETURN(Tile tile, painter.Paint(visit.store(), request));
  return Response{tile.png.empty() ? 204 : 200,
                  "image/png",
                  std::move(tile.png),
                  {{"Worldkeep-Edition", std::to_string(tile.edition)},
                   {"Worldkeep-Missing", std::to_string(tile.missing)}}};
}

// Columns that lie in a row are one area.
Answer ListClaims(Visit& visit) {
  constexpr size_t kMostAreas = 5000;
  WK_ASSIGN_OR_RETURN(const WorldInfo world, visit.World());
  WK_ASSIGN_OR_RETURN(Claims found, FindClaims(visit.store(), {world.name}));
  std::ranges::sort(found.claims, {}, &ClaimInfo::target);
  Array of_world;
  std::vector<std::pair<std::string, Area>> rows;
  for (const ClaimInfo& claim : found.claims) {
    const std::string holder = found.HolderOf(claim);
    const ColumnPos at = claim.target.column;
    if (claim.target.kind == ObjectKind::kWorld) of_world.push_back(Text(holder));
    if (claim.target.kind != ObjectKind::kColumn) continue;
    if (rows.empty() || rows.back().first != holder ||
        rows.back().second.max != ColumnPos{at.x, at.z - 1})
      rows.emplace_back(holder, Area{at, at});
    rows.back().second.max = at;
  }
  Array areas;
  for (size_t i = 0; i < std::min(rows.size(), kMostAreas); ++i)
    areas.emplace_back(
        Document{{"holder", Text(rows[i].first)}, {"bounds", BlocksOf(rows[i].second)}});
  return Json({{"whole", std::move(of_world)},
               {"areas", std::move(areas)},
               {"more", rows.size() > kMostAreas}});
}

Answer Fork(Visit& visit) {
  WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
  WK_RETURN_IF_ERROR(visit.store()
                         .ForkWorld({moment.world.name, visit.Get("name"), visit.author(),
                                     moment.live ? Revision() : moment.revision})
                         .status());
  return Json({});
}

}  // namespace

void AddWorlds(Routes& routes, const LooksOf& looks) {
  const auto indexes = std::make_shared<Indexes>(looks);
  routes["GET worlds"] = ListWorlds;
  routes["GET land"] = [indexes](Visit& visit) { return DescribeLand(*indexes, visit); };
  routes["GET tile"] = [indexes, painter = std::make_shared<Painter>()](Visit& visit) {
    return DrawTile(*indexes, *painter, visit);
  };
  routes["GET claims"] = ListClaims;
  routes["POST fork"] = Fork;
}

}  // namespace worldkeep::console
