#include <fmt/ranges.h>

#include "chunks/column_access.h"
#include "chunks/holder_cells.h"
#include "chunks/placement.h"
#include "chunks/unread.h"
#include "cli/commands/commands.h"
#include "cli/commands/edit/commit.h"
#include "cli/commands/edit/prefab_file.h"
#include "cli/output/confirm.h"
#include "cli/text_file.h"
#include "compare/object_diff.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::cli {
namespace {

struct PrefabPasteFlags : ReadFlags, ChangeFlags {
  std::string path;
  BlockPos position;
};

using Column = Holder<ChunkStore>;

class Paster {
 public:
  Paster(RecordReader& reader, const WorldInfo& world, BlockPos origin)
      : reader_(reader), world_(world.name), heights_(world.heights()), origin_(origin) {}

  absl::Status Paste(const Prefab& prefab) {
    // All that is in the way goes first, since a block of several cells takes its others with it.
    for (const Prefab::Block& block : prefab.blocks) WK_RETURN_IF_ERROR(MakeRoom(block));
    WK_RETURN_IF_ERROR(RemoveSpilled());
    for (const Prefab::Block& block : prefab.blocks) WK_RETURN_IF_ERROR(PutBlock(block));
    for (const auto& [at, fluid] : prefab.fluids)
      WK_RETURN_IF_ERROR(PutFluid(Plus(at, origin_), fluid));
    for (const Document& entity : prefab.entities) WK_RETURN_IF_ERROR(PutEntity(entity));
    DropLightAround();
    return absl::OkStatus();
  }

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
        return FailedPrecondition("the prefab reaches into {}, which has not been generated",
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
    auto& sections = column->Ensure(schema_.types().chunk_column)->sections;
    if (!sections.contains(SectionOf(at).y))
      WK_RETURN_IF_ERROR(AtBlock(at, CheckHeight(SectionOf(at).y, heights_)));
    const auto [section, added] = sections.try_emplace(SectionOf(at).y);
    if (added) section->second = schema_.NewSection();
    WK_RETURN_IF_ERROR(
        AtBlock(at, CheckUnderstood(section->second.Kept(),
                                    {"Block", "Fluid", "BlockPhysics", "BlockComponent"})));
    return &section->second;
  }

  absl::Status MakeRoom(const Prefab::Block& block) {
    const BlockPos at = Plus(block.at, origin_);
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(at));
    const HolderParts parts(schema_, *column);
    const std::string_view old = BlockAt(parts, at);
    if (old == kEmpty) return absl::OkStatus();
    const BlockSection& section = *parts.Blocks(SectionOf(at).y);
    const int cell = IndexInSection(at.x, at.y, at.z);
    if (old == block.name && section.filler.Get(cell) == block.filler &&
        section.rotation.Get(cell) == block.rotation)
      return absl::OkStatus();
    return SetBlock(schema_, *column, at, kEmpty, spills_[ColumnOf(at)]);
  }

  absl::Status RemoveSpilled() {
    for (auto& [from, spill] : spills_) {
      for (const auto& [position, blocks] : std::exchange(spill.removed, {})) {
        const bool loaded = columns_.contains(position);
        const absl::StatusOr<Column*> column = ColumnAt(BlockInColumn(position, 0));
        if (IsTransient(column.status())) return column.status();
        if (!column.ok()) continue;  // not generated, or for its own reader to report
        Spill ignored;
        WK_ASSIGN_OR_RETURN(const bool removed,
                            RemoveBlocks(schema_, **column, position, blocks, ignored));
        if (!removed && !loaded) columns_.erase(position);
      }
    }
    return absl::OkStatus();
  }

  // In the columns that the paste changes anyway.
  void DropLightAround() {
    for (const auto& [from, spill] : spills_) {
      for (const auto& [position, other] : spills_) {
        if (!spill.light || !other.light || position == from ||
            !Area::Around(from, 1).Contains(position))
          continue;
        HolderParts parts(schema_, columns_.at(position).second);
        InvalidateLight(parts, *spill.light, Lights::kGlobal);
      }
    }
  }

  absl::Status PutBlock(const Prefab::Block& block) {
    const BlockPos at = Plus(block.at, origin_);
    const int cell = IndexInSection(at.x, at.y, at.z);
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(at));
    if (block.name == kEmpty) return SetBlock(schema_, *column, at, kEmpty, spills_[ColumnOf(at)]);
    WK_ASSIGN_OR_RETURN(Column * section, SectionAt(at));
    WK_RETURN_IF_ERROR(SetBlock(schema_, *column, at, block.name, spills_[ColumnOf(at)]));
    if (section->Get<GameData>() == nullptr)
      WK_RETURN_IF_ERROR(AtBlock(at, CheckRotation(block.rotation)));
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
    PlaceBlockEntity(holder, at);
    if (place == all.end()) place = all.insert(place, {index, {}});
    WK_ASSIGN_OR_RETURN(place->holder, Column::Decode(schema_.chunks(), holder));
    return absl::OkStatus();
  }

  absl::Status PutFluid(BlockPos at, const Fluid& fluid) {
    WK_RETURN_IF_ERROR(AtBlock(at, CheckFluid(fluid)));
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(at));
    const auto* sections = column->Get<ChunkColumn>();
    if (Settled(fluid).name == kEmpty &&
        (sections == nullptr || !sections->sections.contains(SectionOf(at).y)))
      return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(Column * section, SectionAt(at));
    const int cell = IndexInSection(at.x, at.y, at.z);
    FluidSection& fluids = *section->Ensure(schema_.types().fluid);
    ChangeFluid(fluids, section->Get<BlockSection>(), cell, fluid);
    return absl::OkStatus();
  }

  absl::Status PutEntity(Document entity) {
    Shift(entity, origin_, 1);
    const std::optional<Vector3> position = PositionOf(entity);
    const std::optional<BlockPos> at = position ? BlockOf(*position) : std::nullopt;
    if (!at) return Invalid("an entity of the prefab has no position");
    RenewUuid(entity);
    WK_ASSIGN_OR_RETURN(Column * column, ColumnAt(*at));
    const int32_t y = SectionOf(*at).y;
    WK_RETURN_IF_ERROR(AtBlock(*at, RefuseUnread(UnreadPartsOf(*column, kEntities, {y, y}))));
    WK_ASSIGN_OR_RETURN(column->Ensure(schema_.types().entity_chunk)->entities.emplace_back(),
                        Holder<EntityStore>::Decode(schema_.entities(), entity));
    return absl::OkStatus();
  }

  const Schema& schema_ = Schema::Default();
  RecordReader& reader_;
  std::string world_;
  Heights heights_;
  BlockPos origin_;
  std::map<ColumnPos, Spill> spills_;
  std::map<ColumnPos, std::pair<StoredObject, Column>> columns_;
};

absl::StatusOr<CommandResult> RunPrefabPaste(const PrefabPasteFlags& flags) {
  WK_ASSIGN_OR_RETURN(const Document file, ReadJsonFile(flags.path, JsonDialect::kHytale));
  const absl::StatusOr<Prefab> prefab = Prefab::FromDocument(file);
  WK_RETURN_IF_ERROR(At(flags.path, prefab.status()));
  WK_RETURN_IF_ERROR(CheckWithinWorld(flags.position));
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));
  Paster paster(session.reader(), session.world(), Plus(flags.position, prefab->anchor, -1));
  WK_RETURN_IF_ERROR(paster.Paste(*prefab));
  Counts counts;
  WK_ASSIGN_OR_RETURN(std::vector<Write> writes, paster.Finish(counts));

  Rows rows = {{"columns changed", Grouped(writes.size())}};
  for (const auto& [what, count] : counts) rows.emplace_back("  " + what, Grouped(count));
  CommandResult result{{{"columns", Count(writes.size())},
                        {"counts", JsonOf(counts)},
                        {"revision", Count(session.universe().revision.number)},
                        {"dry_run", flags.dry_run}},
                       Aligned(rows)};
  if (!prefab->unknown_keys.empty())
    result.left_out.push_back(fmt::format("{}: keys that worldkeep does not know: {}", flags.path,
                                          fmt::join(prefab->unknown_keys, ", ")));
  if (prefab->block_id_version < BlockSection().migration_version) {
    result.notes.push_back(fmt::format(
        "its block names are of version {}; those that the game has renamed since stay as they are",
        prefab->block_id_version));
  }
  if (flags.dry_run || writes.empty()) return result;
  if (!flags.yes) WK_RETURN_IF_ERROR(Confirm("overwrite those", result));
  WK_ASSIGN_OR_RETURN(const Revision revision, CommitAsTool(*session.store(), Author("prefab"),
                                                            std::move(writes), flags.force));
  result.json.Set("revision", Count(revision.number));
  result.lines.push_back(
      fmt::format("done, as of revision {}; to undo it, roll that area back --to {}",
                  revision.number, revision.number - 1));
  return result;
}

}  // namespace

void DeclarePrefabPaste(const Command& prefab) {
  auto [command, flags] =
      prefab.Add("paste", RunPrefabPaste, "Put a prefab into a world, with its anchor at a block",
                 "prefab paste house.prefab.json 100 60 100");
  command.Text("FILE", flags.path, "The prefab file to read")
      .Position(flags.position)
      .World(flags.world)
      .Overwrites(flags);
}

}  // namespace worldkeep::cli
