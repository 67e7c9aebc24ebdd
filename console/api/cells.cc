// What a cell holds, and what it has held.
#include <set>

#include "codecs/compact_json.h"
#include "compare/cell_diff.h"
#include "console/api/routes.h"
#include "games/column_rules.h"
#include "map/terrain.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::console {
namespace {

absl::StatusOr<StoredObject> ColumnAt(const Visit& visit, const Moment& moment, BlockPos at) {
  if (!moment.exists) return StoredObject{{}, NotFound("the world was not there yet")};
  return visit.Load(moment.revision, Address::Column(moment.world.name, ColumnOf(at)));
}

// The highest cell there that differs from the moment `other`.
absl::StatusOr<std::optional<int32_t>> HighestChange(Visit& visit, const Moment& moment,
                                                     const StoredObject& column, BlockPos at) {
  std::optional<int32_t> highest;
  WK_ASSIGN_OR_RETURN(const Moment other, visit.MomentAt("other"));
  WK_ASSIGN_OR_RETURN(const StoredObject before, ColumnAt(visit, other, at));
  ForEachChangedCell(before, column, moment.world.traits(), [&](BlockPos cell, Effect /*effect*/) {
    if (cell.x == at.x && cell.z == at.z) highest = std::max(highest.value_or(cell.y), cell.y);
  }).IgnoreError();  // it may be absent at either
  return highest;
}

// The nearest block entities of the column, since a roof may hide them.
Array BlockEntitiesNear(const Holder<ChunkStore>& column, BlockPos at) {
  constexpr int kReach = 8;
  constexpr size_t kMost = 12;
  const auto* chunk = column.Get<BlockComponentChunk>();
  std::set<std::pair<int, BlockPos>> near;
  for (size_t i = 0; chunk != nullptr && i < chunk->block_entities.size(); ++i) {
    const auto& [index, holder] = chunk->block_entities[i];
    const BlockPos other = BlockInColumn(ColumnOf(at), index);
    const int far = std::max(std::abs(other.x - at.x), std::abs(other.z - at.z));
    if (far <= kReach && other != at) near.emplace(far, other);
  }
  Array places;
  for (auto each = near.begin(); each != near.end() && places.size() < kMost; ++each) {
    places.emplace_back(
        Document{{"name", Text(ReadCell(column, each->second).value_or(Cell()).block)},
                 {"place", Place(each->second)}});
  }
  return places;
}

// Without `y`, it is the cell that the map shows there.
Answer DescribeCellAt(const LooksOf& looks_of, Visit& visit) {
  constexpr size_t kLongestJson = size_t{256} << 10;
  BlockPos at;
  WK_ASSIGN_OR_RETURN(at.x, visit.Integer<int32_t>("x"));
  WK_ASSIGN_OR_RETURN(at.z, visit.Integer<int32_t>("z"));
  WK_ASSIGN_OR_RETURN(const Moment moment, visit.MomentAt());
  WK_ASSIGN_OR_RETURN(const StoredObject stored, ColumnAt(visit, moment, at));
  if (absl::IsNotFound(stored.status)) return Json({{"cell", Value()}});
  WK_ASSIGN_OR_RETURN(const Holder<ChunkStore> column, stored.ToColumn(Schema::Default()));
  std::optional<int32_t> y;
  if (visit.Has("y")) {
    WK_ASSIGN_OR_RETURN(y, visit.Integer<int32_t>("y"));
  } else if (visit.Has("other")) {
    WK_ASSIGN_OR_RETURN(y, HighestChange(visit, moment, stored, at));
  }
  if (!y) {
    WK_ASSIGN_OR_RETURN(const std::optional<int32_t> slice, visit.Slice());
    WK_ASSIGN_OR_RETURN(map::Looks looks, looks_of(visit.store(), moment.world));
    y = static_cast<int32_t>(
        map::TerrainView(std::move(looks), slice).Of(column)[IndexInMap(at.x, at.z)].height);
  }
  at.y = *y;
  WK_ASSIGN_OR_RETURN(const Cell cell, ReadCell(column, at));
  WK_ASSIGN_OR_RETURN(Document details, games::DescribeCell(moment.world.traits(), column, at));
  if (details.empty()) {
    details = {{"rotation", cell.rotation},
               {"ticking", cell.ticking},
               {"sky light", cell.global_light >> 12}};
    if (cell.fluid != kEmpty)
      details.Append("fluid", fmt::format("{}, level {}", cell.fluid, cell.fluid_level));
    if (cell.environment) details.Append("environment", *cell.environment);
  }
  Array rows;
  for (const auto& [key, value] : details.fields()) {
    if (!value.is_null())
      rows.emplace_back(
          Array{key, Text(value.As<std::string>() != nullptr ? *value.As<std::string>()
                                                             : CompactJson(value))});
  }
  Document answer = {{"place", Place(at)},
                     {"block", Text(cell.block)},
                     {"fluid", Text(cell.fluid)},
                     {"details", std::move(rows)},
                     {"near", BlockEntitiesNear(column, at)}};
  if (cell.block_entity) {
    Document holder = cell.block_entity->Encode();
    WK_ASSIGN_OR_RETURN(const std::string json, ToJson(holder));
    answer.Append("data", json.size() > kLongestJson
                              ? "It is too large to show here; `worldkeep block` prints it."
                              : json);
    answer.Append("items", StacksOf(Address::Player({}), holder));
  }
  return Json({{"cell", std::move(answer)}});
}

Answer BlameCell(Visit& visit) {
  constexpr uint32_t kPage = 30;
  WK_ASSIGN_OR_RETURN(const WorldInfo world, visit.World());
  WK_ASSIGN_OR_RETURN(const BlockPos at, visit.Position());
  WK_ASSIGN_OR_RETURN(
      const BlamePage page,
      visit.store().Blame({world.name, at, visit.Integer<uint64_t>("at").value_or(0), kPage}));
  Array changes;
  for (const CellChange& each : page.changes) {
    changes.emplace_back(Document{{"revision", Number(each.revision)},
                                  {"time", Time(each.time)},
                                  {"author", Text(each.author)},
                                  {"block", Text(each.block)},
                                  {"fluid", Text(each.fluid)},
                                  {"items", Items(each.items)},
                                  {"unread", Text(each.unread)},
                                  {"oldest", each.oldest}});
  }
  return Json({{"changes", std::move(changes)}, {"next", Number(page.next)}});
}

}  // namespace

void AddCells(Routes& routes, const LooksOf& looks) {
  routes["GET cell"] = [looks](Visit& visit) { return DescribeCellAt(looks, visit); };
  routes["GET blame"] = BlameCell;
}

}  // namespace worldkeep::console
