// Columns as entities: taking them apart and putting them together. The other chunk_store_*.cc
// have the calls about cells.
#include "worldkeep/chunks/chunk_store.h"

#include <algorithm>

#include "chunks/block_ticks.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using Chunk = Ref<ChunkStore>;

}  // namespace

ChunkStore::ChunkStore(const Schema& schema, Heights heights, ProblemSink report)
    : Store(schema.chunks(), this),
      schema_(schema),
      heights_(heights),
      report_(std::move(report)),
      ticking_(std::make_unique<TickingIndex>()),
      scheduled_(std::make_unique<TickSchedule>()) {
  any().TrackComponents();
}

ChunkStore::~ChunkStore() = default;

Chunk ChunkStore::ColumnAt(ColumnPos position) const {
  const auto column = columns_.find(position);
  return column == columns_.end() ? Chunk() : column->second.ref;
}

Chunk ChunkStore::SectionAt(SectionPos position) const {
  const auto column = columns_.find(position.column);
  if (column == columns_.end()) return {};
  const auto section = column->second.sections.find(position.y);
  return section == column->second.sections.end() ? Chunk() : section->second;
}

Chunk ChunkStore::BlockEntityAt(BlockPos position) const {
  const int32_t index = IndexBlockInColumn(position.x, position.y, position.z);
  const auto column = columns_.find(ColumnOf(position));
  if (column == columns_.end() || YFromBlockInColumn(index) != position.y) return {};
  const auto found = column->second.block_entities.find(index);
  return found == column->second.block_entities.end() ? Chunk() : found->second.ref;
}

ChunkStore::Place ChunkStore::PlaceOf(Chunk ref) const {
  const bool here = Contains(ref) || any().IsReserved(ref.any());
  return here && ref.any().index < places_.size() ? places_[ref.any().index] : Place();
}

void ChunkStore::SetPlace(detail::AnyRef ref, Place place) {
  if (ref.index >= places_.size()) places_.resize(ref.index + 1);
  places_[ref.index] = place;
}

void ChunkStore::Added(detail::AnyRef any, AddReason /*reason*/) {
  if (PlaceOf(Chunk(any)).kind == Place::Kind::kNone && this->any().ArchetypeOf(any)->has_saved()) {
    report_(FailedPrecondition(
        "a chunk entity that belongs to no block is not saved; use AddBlockEntity"));
  }
}

absl::Status ChunkStore::CheckRemovable(detail::AnyRef any) const {
  const Place place = PlaceOf(Chunk(any));
  if (place.kind != Place::Kind::kColumn && place.kind != Place::Kind::kSection) {
    return absl::OkStatus();
  }
  return FailedPrecondition("column {},{}: only unloading removes a column or a section",
                            place.column.x, place.column.z);
}

void ChunkStore::Removing(detail::AnyRef any) {
  const Place place = PlaceOf(Chunk(any));
  if (place.kind == Place::Kind::kNone) return;
  Column& column = columns_.at(place.column);
  column.block_entities.erase(place.key);
  this->any().MarkChanged(column.ref.any());
  edits_.block_entities.push_back(BlockInColumn(place.column, place.key));
  places_[any.index] = {};
}

Chunk ChunkStore::Insert(detail::AnyRef reserved, Holder<ChunkStore> holder, Place place) {
  any().Insert(reserved, std::move(holder.any()));
  SetPlace(reserved, place);
  return Chunk(reserved);
}

Chunk ChunkStore::InsertSection(SectionPos position, Holder<ChunkStore> holder) {
  Column& column = columns_.at(position.column);
  if (auto* section = holder.Get<ChunkSection>()) *section = {position, column.ref};
  const Chunk ref = Insert(any().Reserve(), std::move(holder),
                           {Place::Kind::kSection, position.column, position.y});
  column.sections[position.y] = ref;
  NoteTicking(ref);
  return ref;
}

void ChunkStore::InsertBlockEntity(detail::AnyRef reserved, BlockPos position,
                                   Holder<ChunkStore> holder) {
  Column& column = columns_.at(ColumnOf(position));
  const int32_t index = IndexBlockInColumn(position.x, position.y, position.z);
  holder.Put(schema_.types().block_state_info, {position, column.ref});
  column.block_entities[index] = {
      Insert(reserved, std::move(holder), {Place::Kind::kBlockEntity, ColumnOf(position), index}),
      next_rank_++};
}

void ChunkStore::InsertColumn(ColumnPos position, Holder<ChunkStore> holder) {
  holder.Remove(schema_.types().column_revision.name());
  if (auto* chunk = holder.Get<WorldChunk>()) chunk->position = position;
  if (const auto* ticks = holder.Get<ScheduledTicks>()) {
    scheduled_->Add(position, *ticks);
    holder.Remove(schema_.types().scheduled_ticks.name());
  }
  Column& column = columns_[position];
  column.ref = Chunk(any().Reserve());
  if (auto* all = holder.Get<ChunkColumn>()) {
    for (auto& [y, section] : std::exchange(all->sections, {})) {
      InsertSection({position, y}, std::move(section));
    }
  }
  if (auto* all = holder.Get<BlockComponentChunk>()) {
    for (BlockEntity& each : std::exchange(all->block_entities, {})) {
      if (column.block_entities.contains(each.index)) {
        all->block_entities.push_back(std::move(each));  // a second for one block is only kept
      } else {
        InsertBlockEntity(any().Reserve(), BlockInColumn(position, each.index),
                          std::move(each.holder));
      }
    }
  }
  Insert(column.ref.any(), std::move(holder), {Place::Kind::kColumn, position});
}

std::vector<Chunk> ChunkStore::PartsOf(ColumnPos position) const {
  const Column& column = columns_.at(position);
  std::vector<Chunk> parts = {column.ref};
  for (const auto& [y, ref] : column.sections) parts.push_back(ref);
  for (const auto& [index, ranked] : column.block_entities) parts.push_back(ranked.ref);
  return parts;
}

void ChunkStore::EraseColumn(ColumnPos position) {
  for (const auto& [y, ref] : columns_.at(position).sections) ticking_->Note({position, y}, false);
  scheduled_->Drop(position);
  for (const Chunk ref : PartsOf(position)) {
    places_[ref.any().index] = {};
    any().Erase(ref.any());
  }
  columns_.erase(position);
}

Holder<ChunkStore> ChunkStore::CopyColumn(ColumnPos position,
                                          const std::vector<int32_t>& blank) const {
  const Column& column = columns_.at(position);
  Holder<ChunkStore> holder = *Copy(column.ref);
  for (const auto& [y, ref] : column.sections) {
    holder.Ensure(schema_.types().chunk_column)->sections[y] =
        std::ranges::binary_search(blank, y) ? Holder<ChunkStore>() : *Copy(ref);
  }
  if (scheduled_->Has(position))
    holder.Put(schema_.types().scheduled_ticks, scheduled_->Of(position));
  if (column.block_entities.empty()) return holder;

  std::vector<std::pair<int32_t, Ranked>> ranked(column.block_entities.begin(),
                                                 column.block_entities.end());
  std::ranges::sort(ranked, {}, [](const auto& each) { return each.second.rank; });
  auto& list = holder.Ensure(schema_.types().block_component_chunk)->block_entities;
  std::vector<BlockEntity> only_kept = std::exchange(list, {});
  list.reserve(ranked.size());
  for (const auto& [index, each] : ranked) list.push_back({index, *Copy(each.ref)});
  std::ranges::move(only_kept, std::back_inserter(list));
  return holder;
}

ChunkStore::Edits ChunkStore::TakeEdits() {
  for (const detail::AnyRef ref : any().TakeChanged()) {
    NoteTicking(Chunk(ref));
    const Place place = PlaceOf(Chunk(ref));
    if (place.kind != Place::Kind::kNone) edits_.parts.push_back(place);
  }
  for (const auto& [ref, definition] : any().TakeComponentChanges()) {
    const Place place = PlaceOf(Chunk(ref));
    if (place.kind != Place::Kind::kNone) edits_.components.emplace_back(place, definition);
  }
  return std::exchange(edits_, {});
}

}  // namespace worldkeep
