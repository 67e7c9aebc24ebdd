#include "world/loading/column_replicas.h"

#include <algorithm>

#include "chunks/holder_cells.h"
#include "chunks/section_change.h"

namespace worldkeep {
namespace {

void LayOver(const Schema& schema, const Holder<ChunkStore>& unsaved, Holder<ChunkStore>& column) {
  unsaved.any().ForEachLive([&](const detail::ComponentDefinition& definition, const void* value) {
    if (definition.ops->type != typeid(ChunkColumn))
      column.any().Put(definition, definition.ops->copy_out(value));
  });
  const auto* newer = unsaved.Get<ChunkColumn>();
  ChunkColumn* all = newer == nullptr ? nullptr : column.Ensure(schema.types().chunk_column);
  if (all == nullptr) return;
  for (const auto& [y, section] : newer->sections) all->sections[y] = section;
}

template <class Key>
bool SameLayout(const Palette<Key>& a, const Palette<Key>& b) {
  return a.layout().fill == b.layout().fill && a.layout().cells == b.layout().cells &&
         std::ranges::equal(
             a.layout().entries, b.layout().entries,
             [](const auto& x, const auto& y) { return x.id == y.id && x.key == y.key; });
}

void AddChangedCells(const HolderParts& before, const HolderParts& after, SectionPos at,
                     std::vector<BlockPos>& changed) {
  static const BlockSection kAir;
  static const FluidSection kDry;
  const auto blocks = [&at](const HolderParts& column) -> const BlockSection& {
    return column.Blocks(at.y) != nullptr ? *column.Blocks(at.y) : kAir;
  };
  const auto fluids = [&at](const HolderParts& column) -> const FluidSection& {
    return column.Of<FluidSection>(at.y) != nullptr ? *column.Of<FluidSection>(at.y) : kDry;
  };
  const auto add = [&](int cell) {
    changed.push_back(BlockInColumn(at.column, at.y * kSectionCells + cell));
  };
  const auto add_where_different = [&](const auto& a, const auto& b) {
    for (int cell = 0; cell < kSectionCells; ++cell) {
      if (a.Get(cell) != b.Get(cell)) add(cell);
    }
  };
  for (const auto& [a, b] : {std::pair(&blocks(before).blocks, &blocks(after).blocks),
                             std::pair(&fluids(before).fluids, &fluids(after).fluids)}) {
    if (!SameLayout(*a, *b)) std::ranges::for_each(ChangedCells(*a, *b), add);
  }
  if (!SameLayout(blocks(before).rotation, blocks(after).rotation))
    add_where_different(blocks(before).rotation, blocks(after).rotation);
  if (fluids(before).levels.bytes() != fluids(after).levels.bytes())
    add_where_different(fluids(before).levels, fluids(after).levels);
}

// Nothing is changed through the holders.
void NoteChanges(const Schema& schema, ColumnPos position, Holder<ChunkStore>& before,
                 Holder<ChunkStore>& after, TickChanges& changes) {
  std::set<int32_t> ys;
  std::map<int32_t, std::array<const Holder<ChunkStore>*, 2>> block_entities;
  for (const Holder<ChunkStore>* column : {&before, &after}) {
    if (const auto* all = column->Get<ChunkColumn>()) {
      for (const auto& [y, section] : all->sections) ys.insert(y);
    }
    if (const auto* all = column->Get<BlockComponentChunk>()) {
      for (const auto& [index, holder] : all->block_entities)
        block_entities[index][column == &after ? 1 : 0] = &holder;
    }
  }
  for (const int32_t y : ys)
    AddChangedCells({schema, before}, {schema, after}, {position, y}, changes.cells);
  for (const auto& [index, both] : block_entities) {
    if (both[0] == nullptr || both[1] == nullptr || both[0]->Encode() != both[1]->Encode())
      changes.block_entities.push_back(BlockInColumn(position, index));
  }
}

}  // namespace

void ColumnReplicas::Receive(absl::StatusOr<ViewUpdate> update) {
  const MutexLock lock(mutex_);
  if (!update.ok()) {
    arrived_failure_ = update.status();
    return;
  }
  arrived_revision_ = static_cast<int64_t>(update->revision.number);
  for (const ColumnPos position : update->unloaded) arrivals_[position].reset();
  for (auto& [position, column] : update->columns) arrivals_[position] = std::move(column);
}

void ColumnReplicas::SetPost(ColumnPos position, std::optional<PostContent> post) {
  if (post || unsaved_.contains(position)) {
    early_.insert_or_assign(position, std::move(post).value_or(PostContent()));
  } else {
    early_.erase(position);
  }
}

void ColumnReplicas::Show(ColumnPos position) {
  auto old = tracker_.replicas().extract(position);
  const auto stored = stored_.find(position);
  Column* now = stored == stored_.end()
                    ? nullptr
                    : &tracker_.replicas().emplace(position, stored->second).first->second;
  const bool is_there = now != nullptr && now->ok();
  if (is_there && unsaved_.contains(position))
    LayOver(tracker_.schema(), unsaved_.at(position), **now);
  if (tracker_.chunks().ColumnAt(position)) return;  // it has become this server's
  const bool was_there = old && old.mapped().ok();
  if (was_there && is_there) {
    NoteChanges(tracker_.schema(), position, *old.mapped(), **now, tracker_.recorder().next());
  } else if (was_there) {
    tracker_.recorder().Unloaded(position);
  } else if (is_there) {
    tracker_.recorder().next().loaded.push_back(position);
  }
}

std::vector<ColumnPos> ColumnReplicas::Update() {
  absl::Status failure;
  if (std::exchange(moved_, false)) {
    if (!subscription_)
      subscription_ =
          storage_.WatchViews(tracker_.world(), std::bind_front(&ColumnReplicas::Receive, this));
    std::vector<ColumnView> views;
    views.reserve(wanted_.size());
    for (const ColumnPos position : wanted_) views.push_back({position});
    failure = subscription_->SetViews(std::move(views));
  }
  MutexLock lock(mutex_);
  Arrivals arrivals = std::exchange(arrivals_, {});
  const int64_t revision = arrived_revision_;
  failure.Update(std::exchange(arrived_failure_, {}));
  lock.Unlock();
  if (!failure.ok()) {
    failure_ = At("the replicas of other servers' columns have stopped", failure);
    tracker_.Report(failure_);
    subscription_.reset();
    arrivals.clear();
    for (const auto& [position, column] : stored_) arrivals[position].reset();
  }

  std::vector<ColumnPos> arrived;
  for (auto& [position, column] : arrivals) {
    arrived.push_back(position);
    if (column) {
      stored_.insert_or_assign(position, *std::move(column));
    } else {
      stored_.erase(position);
    }
  }
  std::set<ColumnPos> changed(arrived.begin(), arrived.end());
  std::erase_if(early_, [&](const auto& each) {
    const auto& [position, post] = each;
    if (post.saved > revision) return false;
    const bool had = unsaved_.erase(position) > 0;
    if (post.holder) unsaved_.emplace(position, Typed<ChunkStore>(*post.holder));
    if (had || post.holder) changed.insert(position);
    return true;
  });
  for (const ColumnPos position : changed) Show(position);
  for (const ColumnPos position : changed) {
    if (tracker_.options().on_copy && wanted_.contains(position) && stored_.contains(position))
      tracker_.options().on_copy(position);
  }
  return arrived;
}

void ColumnReplicas::Close() {
  subscription_.reset();
  wanted_.clear();
  moved_ = false;
}

std::optional<absl::Status> ColumnReplicas::OutcomeOf(ColumnPos position) const {
  const auto replica = stored_.find(position);
  if (replica != stored_.end()) return replica->second.status();
  return subscription_ || moved_ ? std::nullopt : std::optional(failure_);
}

}  // namespace worldkeep
