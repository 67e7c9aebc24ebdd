// What the files of ChunkStore share: a live column as ColumnParts, and the way to a cell's
// section.
#pragma once

#include "chunks/holder_cells.h"
#include "worldkeep/chunks/chunk_store.h"

namespace worldkeep {

class ChunkStore::Parts final : public ColumnParts {
 public:
  // The column is loaded. Only a store that may be changed is given to the Edit calls.
  Parts(const ChunkStore& store, ColumnPos position)
      : store_(const_cast<ChunkStore&>(store)),
        types_(store.schema_.types()),
        column_(store.columns_.at(position)) {}

  std::vector<const KeptComponent*> KeptInColumn() const override {
    return store_.Kept(column_.ref);
  }
  std::vector<const KeptComponent*> KeptInSection(int32_t y) const override {
    return store_.Kept(Section(y));
  }
  std::optional<int32_t> SectionAtOrBelow(int32_t y) const override {
    return KeyAtOrBelow(column_.sections, y);
  }
  const BlockSection* Blocks(int32_t y) const override {
    return store_.Get(Section(y), types_.block);
  }
  const BlockChunk* Surface() const override { return store_.Get(column_.ref, types_.block_chunk); }

  // Change has added the section.
  BlockSection& EditBlocks(int32_t y) override { return *store_.Touch(Section(y), types_.block); }
  BlockPhysics* EditPhysics(int32_t y) override {
    return store_.Touch(Section(y), types_.block_physics);
  }
  BlockHealthSection* EditSectionHealth(int32_t y) override {
    return store_.Touch(Section(y), types_.block_health_section);
  }
  BlockHealthChunk* EditHealth() override {
    return store_.Touch(column_.ref, types_.block_health_chunk);
  }
  BlockChunk* EditSurface() override { return store_.Touch(column_.ref, types_.block_chunk); }

 private:
  Ref<ChunkStore> Section(int32_t y) const {
    const auto found = column_.sections.find(y);
    return found == column_.sections.end() ? Ref<ChunkStore>() : found->second;
  }

  ChunkStore& store_;
  const Schema::BuiltIns& types_;
  const Column& column_;
};

template <class T>
absl::StatusOr<const T*> ChunkStore::Read(BlockPos position,
                                          ComponentType<ChunkStore, T> type) const {
  const Holder<ChunkStore>* replica = ReadOnlyColumn(ColumnOf(position));
  if (replica == nullptr) {
    if (const T* live = Get(SectionAt(SectionOf(position)), type)) return live;
    WK_RETURN_IF_ERROR(Check(position, {type.name()}));
    return nullptr;
  }
  WK_RETURN_IF_ERROR(AtBlock(position, CheckUnderstood(replica->Kept(), {"ChunkColumn"})));
  const Holder<ChunkStore>* section = SectionIn(*replica, SectionOf(position).y);
  if (section == nullptr) return nullptr;
  WK_RETURN_IF_ERROR(AtBlock(position, CheckUnderstood(section->Kept(), {type.name()})));
  return section->Get(type);
}

template <class T>
void ChunkStore::Change(BlockPos position, ComponentType<ChunkStore, T> type,
                        std::function<void(T&)> change) {
  const SectionPos at = SectionOf(position);
  T* component = waiting_.contains(at) ? nullptr : Touch(SectionAt(at), type);
  if (component != nullptr) return change(*component);
  waiting_.insert(at);
  commands().Run([this, position, at, type, change = std::move(change)] {
    waiting_.erase(waiting_.find(at));
    if (!columns_.contains(at.column)) return report_(NotOurs(position));
    if (!SectionAt(at)) {
      const Ref<ChunkStore> section = InsertSection(at, schema_.NewSection());
      any().AnnounceAdded(section.any(), AddReason::kSpawn);
    }
    if (Get(SectionAt(at), type) == nullptr) Put(SectionAt(at), type);
    change(*Touch(SectionAt(at), type));
  });
  commands().PlayBack();
}

}  // namespace worldkeep
