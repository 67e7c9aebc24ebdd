#include <fmt/ranges.h>
#include <filesystem>

#include "worldkeep/chunks/cell.h"
#include "worldkeep/chunks/internal/block_change.h"
#include "worldkeep/chunks/internal/files.h"
#include "worldkeep/chunks/internal/history/object_diff.h"
#include "worldkeep/cli/choose.h"
#include "worldkeep/cli/claims.h"
#include "worldkeep/cli/edit/prefab_file.h"
#include "worldkeep/cli/inspect/holders.h"
#include "worldkeep/cli/text_file.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::cli {
namespace {

using Column = Holder<ChunkStore>;

// A prefab lists every cell, and each takes some 400 bytes while it is being written.
constexpr int64_t kMaxCells = int64_t{1} << 21;

BlockPos Plus(BlockPos a, BlockPos b, int sign = 1) {
  return {a.x + sign * b.x, a.y + sign * b.y, a.z + sign * b.z};
}

void Shift(Document& entity, BlockPos by, int sign) {
  const std::optional<Vector3> at = PositionOf(entity);
  if (!at) return;
  Document& position = *ValueAt(entity, "Components.Transform.Position")->As<Document>();
  position.Set("X", at->x + 1.0 * sign * by.x);
  position.Set("Y", at->y + 1.0 * sign * by.y);
  position.Set("Z", at->z + 1.0 * sign * by.z);
}

class Cutter {
 public:
  Cutter(const Box& box, bool air) : box_(box), air_(air) {}

  absl::Status Add(const StoredObject& stored) {
    WK_ASSIGN_OR_RETURN(const Column column, stored.ToColumn(Schema::Default()));
    WK_RETURN_IF_ERROR(At(stored.address.ToString(), AddCells(stored.address.column, column)));
    WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
    ForEachHolder(stored.address, std::get<Document>(content), [this](const Spot& spot) {
      const std::optional<BlockPos> at = spot.position ? BlockOf(*spot.position) : std::nullopt;
      if (spot.kind == Spot::Kind::kEntity && !spot.nested && at && box_.Contains(*at))
        Shift(prefab_.entities.emplace_back(spot.holder), box_.min, -1);
    });
    return absl::OkStatus();
  }

  Prefab Finish() {
    const auto order = [](BlockPos at) { return std::tuple(at.x, at.z, at.y); };
    std::ranges::sort(prefab_.blocks, {},
                      [&](const Prefab::Block& each) { return order(each.at); });
    std::ranges::sort(prefab_.fluids, {}, [&](const auto& each) { return order(each.first); });
    if (prefab_.block_id_version == 0) prefab_.block_id_version = BlockSection().migration_version;
    return std::move(prefab_);
  }

 private:
  absl::Status AddCells(ColumnPos position, const Column& column) {
    WK_RETURN_IF_ERROR(CheckUnderstood(column.Kept(), {"ChunkColumn", "BlockComponentChunk"}));
    std::map<int32_t, const Column*> block_entities;
    if (const auto* all = column.Get<BlockComponentChunk>()) {
      for (const BlockEntity& each : all->block_entities)
        block_entities.emplace(each.index, &each.holder);
    }
    const auto* sections = column.Get<ChunkColumn>();
    const Column air = Schema::Default().NewSection();
    for (int32_t y = box_.min.y >> 5; y <= box_.max.y >> 5; ++y) {
      const Column& section =
          sections != nullptr && sections->sections.contains(y) ? sections->sections.at(y) : air;
      WK_RETURN_IF_ERROR(At(fmt::format("section {}", y),
                            CheckUnderstood(section.Kept(), {"Block", "Fluid", "BlockPhysics"})));
      const BlockSection& blocks =
          *(section.Get<BlockSection>() != nullptr ? section : air).Get<BlockSection>();
      const FluidSection& fluids =
          *(section.Get<FluidSection>() != nullptr ? section : air).Get<FluidSection>();
      const auto* physics = section.Get<BlockPhysics>();
      for (int cell = 0; cell < kSectionCells; ++cell) {
        const int32_t index = y * kSectionCells + cell;
        if (!box_.Contains(BlockInColumn(position, index))) continue;
        const BlockPos at = Plus(BlockInColumn(position, index), box_.min, -1);
        if (air_ || fluids.fluids.Get(cell) != kEmpty)
          prefab_.fluids.emplace_back(at, Fluid{fluids.fluids.Get(cell), fluids.levels.Get(cell)});
        if (!air_ && blocks.blocks.Get(cell) == kEmpty) continue;
        Prefab::Block& block = prefab_.blocks.emplace_back(Prefab::Block{
            at, blocks.blocks.Get(cell), blocks.rotation.Get(cell), blocks.filler.Get(cell),
            physics == nullptr ? uint8_t{0} : physics->support.Get(cell)});
        if (block_entities.contains(index)) block.components = block_entities.at(index)->Encode();
        if (block.name != kEmpty)
          prefab_.block_id_version = std::max(prefab_.block_id_version, blocks.migration_version);
      }
    }
    return absl::OkStatus();
  }

  const Box& box_;
  bool air_;
  Prefab prefab_;
};

class Paster {
 public:
  Paster(RecordReader& reader, std::string world, BlockPos origin)
      : reader_(reader), world_(std::move(world)), origin_(origin) {}

  absl::Status Paste(const Prefab& prefab) {
    for (const Prefab::Block& block : prefab.blocks) WK_RETURN_IF_ERROR(PutBlock(block));
    for (const auto& [at, fluid] : prefab.fluids)
      WK_RETURN_IF_ERROR(PutFluid(Plus(at, origin_), fluid));
    for (const Document& entity : prefab.entities) WK_RETURN_IF_ERROR(PutEntity(entity));
    return absl::OkStatus();
  }

  // Whether it has given a column a section that a region file cannot hold.
  bool adds_odd_sections() const { return adds_odd_sections_; }

  absl::StatusOr<std::vector<Write>> Finish(Counts& counts) {
    std::vector<Write> writes;
    for (const auto& [position, each] : columns_) {
      WK_ASSIGN_OR_RETURN(std::vector<Record> records,
                          PackObject(ObjectKind::kColumn, each.second.Encode()));
      WK_ASSIGN_OR_RETURN(const auto diff,
                          DiffObject(each.first, {each.first.address, {}, {}, records}, 0));
      if (!diff) continue;
      for (const auto& [what, count] : diff->counts) counts[what] += count;
      writes.push_back({each.first.address, each.first.revision, std::move(records)});
    }
    return writes;
  }

 private:
  absl::StatusOr<Column*> ColumnAt(BlockPos at) {
    if (!columns_.contains(ColumnOf(at))) {
      WK_ASSIGN_OR_RETURN(StoredObject stored,
                          reader_.LoadOne(Address::Column(world_, ColumnOf(at))));
      // Making it would keep the game from ever generating its terrain.
      if (absl::IsNotFound(stored.status))
        return Refused("the prefab reaches into {}, which has not been generated",
                       PlaceOf(stored.address));
      WK_ASSIGN_OR_RETURN(Column column, stored.ToColumn(schema_));
      WK_RETURN_IF_ERROR(
          CheckUnderstood(column.Kept(), {"ChunkColumn", "BlockComponentChunk", "EntityChunk"}));
      columns_.emplace(ColumnOf(at), std::pair(std::move(stored), std::move(column)));
    }
    return &columns_.at(ColumnOf(at)).second;
  }

  absl::StatusOr<Column*> SectionAt(BlockPos at) {
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(at));
    adds_odd_sections_ = adds_odd_sections_ || at.y < 0 || at.y >= kStandardSections * kSectionSize;
    auto& sections = column->Ensure(schema_.types().chunk_column)->sections;
    const auto [section, added] = sections.try_emplace(SectionOf(at).y);
    if (added) section->second = schema_.NewSection();
    WK_RETURN_IF_ERROR(
        AtBlock(at, CheckUnderstood(section->second.Kept(), {"Block", "Fluid", "BlockPhysics"})));
    return &section->second;
  }

  absl::Status PutBlock(const Prefab::Block& block) {
    const BlockPos at = Plus(block.at, origin_);
    const int cell = IndexInSection(at.x, at.y, at.z);
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(at));
    WK_RETURN_IF_ERROR(SetBlock(schema_, *column, at, block.name));
    if (block.name == kEmpty) return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(Column * section, SectionAt(at));
    section->Get<BlockSection>()->rotation.Set(cell, block.rotation);
    section->Get<BlockSection>()->filler.Set(cell, block.filler);
    if (block.support != 0 || section->Get<BlockPhysics>() != nullptr)
      section->Ensure(schema_.types().block_physics)->support.Set(cell, block.support);

    std::vector<BlockEntity>& all =
        column->Ensure(schema_.types().block_component_chunk)->block_entities;
    const int32_t index = IndexBlockInColumn(at.x, at.y, at.z);
    auto place = std::ranges::find(all, index, &BlockEntity::index);
    if (!block.components) {
      if (place != all.end()) all.erase(place);
      return absl::OkStatus();
    }
    Document holder = *block.components;
    // Earlier versions of the game have a container say where in its column it is.
    for (Field& component : holder.Get<Document>("Components")->fields()) {
      Document* position = component.value.As<Document>() == nullptr
                               ? nullptr
                               : component.value.As<Document>()->Get<Document>("Position");
      if (position != nullptr && position->Get<int32_t>("X") != nullptr &&
          position->fields().size() == 3)
        *position = {{"X", at.x & 31}, {"Y", at.y}, {"Z", at.z & 31}};
    }
    if (place == all.end()) place = all.insert(place, {index, {}});
    WK_ASSIGN_OR_RETURN(place->holder, Column::Decode(schema_.chunks(), holder));
    return absl::OkStatus();
  }

  absl::Status PutFluid(BlockPos at, const Fluid& fluid) {
    WK_RETURN_IF_ERROR(AtBlock(at, CheckFluid(fluid)));
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(at));
    const auto* sections = column->Get<ChunkColumn>();
    if (fluid.name == kEmpty &&
        (sections == nullptr || !sections->sections.contains(SectionOf(at).y)))
      return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(Column * section, SectionAt(at));
    const int cell = IndexInSection(at.x, at.y, at.z);
    FluidSection& fluids = *section->Ensure(schema_.types().fluid);
    if (Fluid{fluids.fluids.Get(cell), fluids.levels.Get(cell)} != fluid)
      ChangeFluid(fluids, section->Get<BlockSection>(), cell, fluid);
    return absl::OkStatus();
  }

  absl::Status PutEntity(Document entity) {
    Shift(entity, origin_, 1);
    const std::optional<Vector3> position = PositionOf(entity);
    const std::optional<BlockPos> at = position ? BlockOf(*position) : std::nullopt;
    if (!at) return Invalid("an entity of the prefab has no position");
    // A copy is another entity, wherever it names itself.
    const std::optional<Uuid> old = UuidOf(entity);
    const Uuid uuid = Uuid::Random();
    for (Field& component : entity.Get<Document>("Components")->fields()) {
      Uuid* own = component.value.As<Document>() == nullptr
                      ? nullptr
                      : component.value.As<Document>()->Get<Uuid>("UUID");
      if (own != nullptr && *own == old) *own = uuid;
    }
    if (!old) entity.Get<Document>("Components")->Set("UUID", Document{{"UUID", uuid}});
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(*at));
    WK_ASSIGN_OR_RETURN(column->Ensure(schema_.types().entity_chunk)->entities.emplace_back(),
                        Holder<EntityStore>::Decode(schema_.entities(), entity));
    return absl::OkStatus();
  }

  const Schema& schema_ = Schema::Default();
  RecordReader& reader_;
  std::string world_;
  BlockPos origin_;
  bool adds_odd_sections_ = false;
  std::map<ColumnPos, std::pair<StoredObject, Column>> columns_;
};

absl::Status CheckWithinWorld(BlockPos at) {
  constexpr int64_t kFarthest = INT32_MAX - (int64_t{1} << 22);
  const bool within = std::abs(int64_t{at.x}) < kFarthest && std::abs(int64_t{at.z}) < kFarthest &&
                      std::abs(int64_t{at.y}) < kMaxSectionY * kSectionSize;
  return within ? absl::OkStatus()
                : Invalid("{} {} {} is at the limits of the world, or beyond", at.x, at.y, at.z);
}

}  // namespace

absl::StatusOr<Outcome> RunPrefabSave(const Arguments& arguments) {
  const Box& box = *arguments.box;
  for (const BlockPos corner : {box.min, box.max}) WK_RETURN_IF_ERROR(CheckWithinWorld(corner));
  const double cells =
      (box.max.x + 1.0 - box.min.x) * (box.max.y + 1.0 - box.min.y) * (box.max.z + 1.0 - box.min.z);
  if (cells > kMaxCells)
    return Invalid("the box has {:.0f} cells, beyond the limit of {} for a prefab", cells,
                   Grouped(kMaxCells));
  WK_RETURN_IF_ERROR(ConfirmOverwrite(arguments.path, arguments.yes));
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::Steady(arguments, true));
  Cutter cutter(box, !arguments.no_air);
  Outcome outcome;
  size_t columns = 0;
  WK_RETURN_IF_ERROR(reading.reader().LoadAll(
      {ObjectKind::kColumn, reading.world().name, Area{ColumnOf(box.min), ColumnOf(box.max)}},
      outcome.left_out, [&](const StoredObject& stored) {
        if (const absl::Status status = cutter.Add(stored); !status.ok())
          outcome.left_out.push_back(MessageOf(status));
        ++columns;
        return absl::OkStatus();
      }));
  if (columns == 0) return Refused("world \"{}\" has no column there", reading.world().name);
  Prefab prefab = cutter.Finish();
  if (arguments.no_entities) prefab.entities.clear();
  WK_ASSIGN_OR_RETURN(const std::string text, ToJson(prefab.ToDocument(), JsonDialect::kHytale));
  WK_RETURN_IF_ERROR(ReplaceFile(arguments.path, text));
  Listed listed({"blocks", "fluids", "entities", "bytes"});
  listed.Add({Count(prefab.blocks.size()), Count(prefab.fluids.size()),
              Count(prefab.entities.size()), Count(text.size())});
  Outcome saved = listed.AsOne();
  const auto [min, max] = Area{ColumnOf(box.min), ColumnOf(box.max)};
  if (const size_t absent = (max.x - min.x + size_t{1}) * (max.z - min.z + 1) - columns; absent > 0)
    saved.remarks.push_back(fmt::format(
        "the box reaches into {} not generated, where it has nothing", Plural(absent, "column")));
  saved.left_out = std::move(outcome.left_out);
  return saved;
}

absl::StatusOr<Outcome> RunPrefabPaste(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Document file, ReadJsonFile(arguments.path, JsonDialect::kHytale));
  const absl::StatusOr<Prefab> prefab = Prefab::FromDocument(file);
  WK_RETURN_IF_ERROR(At(arguments.path, prefab.status()));
  WK_RETURN_IF_ERROR(CheckWithinWorld(arguments.position));
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::OfWorld(arguments));
  Paster paster(reading.reader(), reading.world().name,
                Plus(arguments.position, prefab->anchor, -1));
  WK_RETURN_IF_ERROR(paster.Paste(*prefab));
  Counts counts;
  WK_ASSIGN_OR_RETURN(std::vector<Write> writes, paster.Finish(counts));

  Rows rows = {{"columns changed", Grouped(writes.size())}};
  for (const auto& [what, count] : counts) rows.emplace_back("  " + what, Grouped(count));
  Outcome outcome{{{"columns", Count(writes.size())},
                   {"counts", JsonOf(counts)},
                   {"dry_run", arguments.dry_run}},
                  Table(rows)};
  if (!prefab->unknown_keys.empty())
    outcome.left_out.push_back(fmt::format("{}: keys that worldkeep does not know: {}",
                                           arguments.path, fmt::join(prefab->unknown_keys, ", ")));
  if (prefab->block_id_version != 0 &&
      prefab->block_id_version < BlockSection().migration_version) {
    outcome.remarks.push_back(fmt::format(
        "its block names are of version {}; those that the game has renamed since stay as they are",
        prefab->block_id_version));
  }
  if (paster.adds_odd_sections())
    outcome.remarks.emplace_back(
        "it reaches below y 0 or above 319, so that `export` will refuse this world");
  if (arguments.dry_run || writes.empty()) return outcome;
  if (!arguments.yes) {
    Preview(outcome);
    WK_RETURN_IF_ERROR(Confirm("overwrite those"));
  }
  WK_ASSIGN_OR_RETURN(const Revision revision, CommitAsTool(*reading.store(), Author("prefab"),
                                                            std::move(writes), arguments.force));
  outcome.json.Append("revision", Count(revision.number));
  outcome.lines.push_back(
      fmt::format("done, as of revision {}; to undo it, roll that area back --to {}",
                  revision.number, revision.number - 1));
  return outcome;
}

}  // namespace worldkeep::cli
