#include "worldkeep/chunks/internal/apply_edit.h"

#include <algorithm>

#include "worldkeep/chunks/internal/holder_cells.h"
#include "worldkeep/chunks/internal/section_change.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

using ChunkHolder = Holder<ChunkStore>;

const Schema::BuiltIns& Types() { return Schema::Default().types(); }

template <class T>
absl::StatusOr<T*> Ensure(ChunkHolder& holder, ComponentType<ChunkStore, T> type) {
  if (T* component = holder.Ensure(type)) return component;
  return Refused("{}", MessageOf(CheckUnderstood(holder.Kept(), {type.name()})));
}

absl::StatusOr<ChunkHolder*> SectionAt(ChunkHolder& column, int32_t y) {
  WK_RETURN_IF_ERROR(CheckHeight(y, {}));
  WK_ASSIGN_OR_RETURN(ChunkColumn * all, Ensure(column, Types().chunk_column));
  const auto [section, added] = all->sections.try_emplace(y);
  if (added) section->second = Schema::Default().NewSection();
  return &section->second;
}

absl::Status EditFluid(ChunkHolder& section, int cell, const Fluid& fluid) {
  WK_RETURN_IF_ERROR(CheckFluid(fluid));
  WK_ASSIGN_OR_RETURN(FluidSection * fluids, Ensure(section, Types().fluid));
  ChangeFluid(*fluids, section.Get<BlockSection>(), cell, fluid);
  return absl::OkStatus();
}

absl::Status PutBlockEntity(ChunkHolder& column, int32_t index, const Document& encoded) {
  WK_ASSIGN_OR_RETURN(ChunkHolder holder, ChunkHolder::Decode(Schema::Default().chunks(), encoded));
  WK_ASSIGN_OR_RETURN(BlockComponentChunk * all, Ensure(column, Types().block_component_chunk));
  auto place = std::ranges::find(all->block_entities, index, &BlockEntity::index);
  if (place == all->block_entities.end()) place = all->block_entities.insert(place, {index, {}});
  place->holder = std::move(holder);
  return absl::OkStatus();
}

// All but the block.
absl::Status EditCell(ChunkHolder& column, const CellEdit& edit) {
  const auto [x, y, z] = edit.position;
  const int cell = IndexInSection(x, y, z);
  WK_ASSIGN_OR_RETURN(ChunkHolder * section, SectionAt(column, SectionOf(edit.position).y));
  if (edit.rotation || edit.ticking) {
    WK_ASSIGN_OR_RETURN(BlockSection * blocks, Ensure(*section, Types().block));
    WK_RETURN_IF_ERROR(CheckRotation(edit.rotation.value_or(0)));
    if (edit.rotation) blocks->rotation.Set(cell, *edit.rotation);
    if (edit.ticking) blocks->ticking.Set(cell, *edit.ticking);
  }
  if (edit.fluid) WK_RETURN_IF_ERROR(EditFluid(*section, cell, *edit.fluid));
  if (!edit.block_entity) return absl::OkStatus();
  WK_RETURN_IF_ERROR(CheckUnderstood(section->Kept(), {"BlockComponent"}));
  return PutBlockEntity(column, IndexBlockInColumn(x, y, z), *edit.block_entity);
}

// Its place in the list, or the list's size if there is none.
absl::StatusOr<size_t> FindEntity(const std::vector<Holder<EntityStore>>& all, Uuid uuid) {
  const auto has_it = [uuid](const Holder<EntityStore>& each) {
    return each.Get<UuidComponent>() != nullptr && each.Get<UuidComponent>()->uuid == uuid;
  };
  if (std::ranges::count_if(all, has_it) > 1) {
    return Refused("several entities have the UUID {}; write the whole list", uuid.ToString());
  }
  return std::ranges::find_if(all, has_it) - all.begin();
}

absl::Status EditSections(ChunkHolder& column, ColumnPos position, const ColumnEdit& edit,
                          Spill& spill) {
  if (edit.sections.empty()) return absl::OkStatus();
  const Schema& schema = Schema::Default();
  SectionChanges changes(schema, column, position);
  for (const auto& [y, encoded] : edit.sections) {
    WK_ASSIGN_OR_RETURN(ChunkHolder * section, SectionAt(column, y));
    WK_ASSIGN_OR_RETURN(*section, ChunkHolder::Decode(schema.chunks(), encoded));
    changes.Add(y, {});
  }
  return changes.Finish(column, {.light = true}, spill);
}

absl::Status EditEntities(ChunkHolder& column, const ColumnEdit& edit) {
  if (edit.remove_entities.empty() && edit.put_entities.empty()) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(EntityChunk * chunk, Ensure(column, Types().entity_chunk));
  std::vector<Holder<EntityStore>>& all = chunk->entities;
  for (const Uuid uuid : edit.remove_entities) {
    WK_ASSIGN_OR_RETURN(const size_t place, FindEntity(all, uuid));
    if (place == all.size()) return Refused("has no entity {}", uuid.ToString());
    all.erase(all.begin() + place);
  }
  for (const Document& encoded : edit.put_entities) {
    WK_ASSIGN_OR_RETURN(auto entity,
                        Holder<EntityStore>::Decode(Schema::Default().entities(), encoded));
    const auto* id = entity.Get<UuidComponent>();
    WK_ASSIGN_OR_RETURN(const size_t place, id == nullptr ? all.size() : FindEntity(all, id->uuid));
    (place == all.size() ? all.emplace_back() : all[place]) = std::move(entity);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> ApplyEdit(Document column, ColumnPos position, const ColumnEdit& edit,
                                   Spill& spill) {
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(ChunkHolder holder, ChunkHolder::Decode(schema.chunks(), std::move(column)));
  WK_RETURN_IF_ERROR(EditSections(holder, position, edit, spill));
  for (const CellEdit& cell : edit.cells) {
    if (ColumnOf(cell.position) != position) {
      return AtBlock(cell.position, Invalid("is not in this column"));
    }
    if (cell.block) WK_RETURN_IF_ERROR(SetBlock(schema, holder, cell.position, *cell.block, spill));
    WK_RETURN_IF_ERROR(AtBlock(cell.position, EditCell(holder, cell)));
  }
  WK_RETURN_IF_ERROR(EditEntities(holder, edit));
  return holder.Encode();
}

}  // namespace worldkeep
