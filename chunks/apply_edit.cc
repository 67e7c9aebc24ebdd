#include "chunks/apply_edit.h"

#include <map>
#include <set>

#include "chunks/holder_cells.h"
#include "chunks/section_change.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using ChunkHolder = Holder<ChunkStore>;

const Schema::BuiltIns& Types() { return Schema::Default().types(); }

template <class T>
absl::StatusOr<T*> Ensure(ChunkHolder& holder, ComponentType<ChunkStore, T> type) {
  if (T* component = holder.Ensure(type)) return component;
  return FailedPrecondition("{}", MessageOf(CheckUnderstood(holder.Kept(), {type.name()})));
}

absl::StatusOr<ChunkHolder*> SectionAt(ChunkHolder& column, int32_t y) {
  WK_RETURN_IF_ERROR(CheckHeight(y, {}));
  WK_ASSIGN_OR_RETURN(ChunkColumn * all, Ensure(column, Types().chunk_column));
  const auto [section, added] = all->sections.try_emplace(y);
  if (added) section->second = Schema::Default().NewSection();
  return &section->second;
}

// The places in a list of the elements with each key, so that a change takes no search. What is
// removed stays in the list until Compact.
template <class Key>
struct Places {
  std::multimap<Key, size_t> by_key{};
  std::set<size_t> removed{};

  // Returns how many had it.
  size_t Remove(Key key) {
    for (auto [each, end] = by_key.equal_range(key); each != end; ++each)
      removed.insert(each->second);
    return by_key.erase(key);
  }

  // The first with that key, or else a new one.
  template <class Element>
  Element& Put(Key key, std::vector<Element>& list) {
    const auto [first, end] = by_key.equal_range(key);
    if (first != end) return list[first->second];
    by_key.emplace(key, list.size());
    return list.emplace_back();
  }

  template <class Element>
  void Compact(std::vector<Element>& list) const {
    if (removed.empty()) return;
    std::vector<Element> kept;
    for (size_t i = 0; i < list.size(); ++i) {
      if (!removed.contains(i)) kept.push_back(std::move(list[i]));
    }
    list = std::move(kept);
  }
};

absl::Status EditCell(ChunkHolder& column, const CellEdit& edit, Places<int32_t>& block_entities,
                      Spill& spill) {
  const Schema& schema = Schema::Default();
  if (edit.block) {
    WK_ASSIGN_OR_RETURN(const auto cells,
                        ReplaceBlock(schema, column, edit.position, *edit.block, spill));
    for (const BlockPos at : cells) block_entities.Remove(IndexBlockInColumn(at.x, at.y, at.z));
  }
  const auto [x, y, z] = edit.position;
  const int cell = IndexInSection(x, y, z);
  WK_ASSIGN_OR_RETURN(ChunkHolder * section, SectionAt(column, SectionOf(edit.position).y));
  if (edit.rotation || edit.ticking) {
    WK_ASSIGN_OR_RETURN(BlockSection * blocks, Ensure(*section, Types().block));
    if (section->Get<GameData>() == nullptr)
      WK_RETURN_IF_ERROR(CheckRotation(edit.rotation.value_or(0)));
    if (edit.rotation) blocks->rotation.Set(cell, *edit.rotation);
    if (edit.ticking) blocks->ticking.Set(cell, *edit.ticking);
  }
  if (edit.fluid) {
    WK_RETURN_IF_ERROR(CheckFluid(*edit.fluid));
    WK_ASSIGN_OR_RETURN(FluidSection * fluids, Ensure(*section, Types().fluid));
    ChangeFluid(*fluids, section->Get<BlockSection>(), cell, *edit.fluid);
  }
  if (!edit.block_entity) return absl::OkStatus();
  WK_RETURN_IF_ERROR(CheckUnderstood(section->Kept(), {"BlockComponent"}));
  WK_ASSIGN_OR_RETURN(ChunkHolder holder, ChunkHolder::Decode(schema.chunks(), *edit.block_entity));
  WK_ASSIGN_OR_RETURN(BlockComponentChunk * all, Ensure(column, Types().block_component_chunk));
  const int32_t index = IndexBlockInColumn(x, y, z);
  block_entities.Put(index, all->block_entities) = {index, std::move(holder)};
  return absl::OkStatus();
}

absl::Status EditCells(ChunkHolder& column, ColumnPos position, const std::vector<CellEdit>& cells,
                       Spill& spill) {
  if (cells.empty()) return absl::OkStatus();
  std::set<int32_t> sections;
  for (const CellEdit& cell : cells) {
    if (ColumnOf(cell.position) != position)
      return AtBlock(cell.position, Invalid("is not in this column"));
    sections.insert(SectionOf(cell.position).y);
  }
  WK_RETURN_IF_ERROR(MakeRoomForSections(sections.size()));
  Places<int32_t> places;
  if (const auto* all = column.Get<BlockComponentChunk>()) {
    for (const BlockEntity& each : all->block_entities)
      places.by_key.emplace(each.index, places.by_key.size());
  }
  for (const CellEdit& cell : cells)
    WK_RETURN_IF_ERROR(AtBlock(cell.position, EditCell(column, cell, places, spill)));
  if (auto* all = column.Get<BlockComponentChunk>()) places.Compact(all->block_entities);
  return absl::OkStatus();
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
  Places<Uuid> places;
  for (size_t i = 0; i < all.size(); ++i) {
    if (const auto* id = all[i].Get<UuidComponent>()) places.by_key.emplace(id->uuid, i);
  }
  const auto check_single = [&places](Uuid uuid) {
    if (places.by_key.count(uuid) <= 1) return absl::OkStatus();
    return FailedPrecondition("several entities have the UUID {}; write the whole list",
                              uuid.ToString());
  };
  for (const Uuid uuid : edit.remove_entities) {
    WK_RETURN_IF_ERROR(check_single(uuid));
    if (places.Remove(uuid) == 0) return FailedPrecondition("has no entity {}", uuid.ToString());
  }
  for (const Document& encoded : edit.put_entities) {
    WK_ASSIGN_OR_RETURN(auto entity,
                        Holder<EntityStore>::Decode(Schema::Default().entities(), encoded));
    const auto* id = entity.Get<UuidComponent>();
    if (id != nullptr) WK_RETURN_IF_ERROR(check_single(id->uuid));
    auto& place = id == nullptr ? all.emplace_back() : places.Put(id->uuid, all);
    place = std::move(entity);
  }
  places.Compact(all);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> ApplyEdit(Document column, ColumnPos position, const ColumnEdit& edit,
                                   Spill& spill) {
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(ChunkHolder holder, ChunkHolder::Decode(schema.chunks(), std::move(column)));
  WK_RETURN_IF_ERROR(EditSections(holder, position, edit, spill));
  WK_RETURN_IF_ERROR(EditCells(holder, position, edit.cells, spill));
  WK_RETURN_IF_ERROR(EditEntities(holder, edit));
  return holder.Encode();
}

}  // namespace worldkeep
