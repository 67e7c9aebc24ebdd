// The calls of a ChunkStore that are about ticking cells.
#include "chunks/block_ticks.h"
#include "chunks/live_parts.h"

namespace worldkeep {

void ChunkStore::NoteTicking(Ref<ChunkStore> ref) {
  const Place place = PlaceOf(ref);
  if (place.kind != Place::Kind::kSection) return;
  const BlockSection* blocks = Get(ref, schema_.types().block);
  ticking_->Note({place.column, place.key}, blocks != nullptr && blocks->ticking.size() > 0);
}

void ChunkStore::UpdateTicking() {
  for (const detail::AnyRef ref : any().LookAtChanged()) NoteTicking(Ref<ChunkStore>(ref));
}

absl::Status ChunkStore::SetTicking(BlockPos position, bool ticking) {
  WK_RETURN_IF_ERROR(CheckWritable(position));
  WK_ASSIGN_OR_RETURN(const bool now, IsTicking(position));
  if (now == ticking && !waiting_.contains(SectionOf(position))) return absl::OkStatus();
  Change<BlockSection>(position, schema_.types().block, [=](BlockSection& section) {
    section.ticking.Set(CellOf(position), ticking);
  });
  return absl::OkStatus();
}

// Not by way of an empty filter, which would look up and keep the name of every ticking cell.
size_t ChunkStore::ForEachTicking(absl::FunctionRef<BlockTickStrategy(BlockPos)> visit) {
  const detail::AnyStore::Lock lock(any());
  const auto type = schema_.types().block;
  UpdateTicking();
  std::vector<std::pair<SectionPos, TickingSet>> at_start;
  at_start.reserve(ticking_->sections().size());
  for (const SectionPos at : ticking_->sections())
    at_start.emplace_back(at, Get(SectionAt(at), type)->ticking);

  size_t handled = 0;
  for (const auto& [at, cells] : at_start) {
    const Ref<ChunkStore> ref = SectionAt(at);
    const TickingSet& now = Get(ref, type)->ticking;
    for (const int cell : cells.Cells()) {
      if (!now.Contains(cell)) continue;
      const BlockTickStrategy next = visit(BlockInColumn(at.column, at.y * kSectionCells + cell));
      if (next == BlockTickStrategy::kIgnored) continue;
      ++handled;
      const bool ticks = next == BlockTickStrategy::kContinue;
      if (now.Contains(cell) != ticks) Touch(ref, type)->ticking.Set(cell, ticks);
    }
  }
  return handled;
}

size_t ChunkStore::ForEachTicking(
    const TickingFilter& filter,
    absl::FunctionRef<BlockTickStrategy(BlockPos, std::string_view)> visit) {
  const detail::AnyStore::Lock lock(any());
  const Schema::BuiltIns& types = schema_.types();
  const auto find = [&](SectionPos at) {
    const Ref<ChunkStore> ref = SectionAt(at);
    return TickingKind::Components(Get(ref, types.block), Get(ref, types.fluid));
  };
  UpdateTicking();
  const std::shared_ptr<TickingKind> kind = ticking_->Of(filter);
  size_t handled = 0;
  for (const auto& [matching, cells] : kind->Next(filter.at_most, find)) {
    const SectionPos at = matching->section;
    for (auto [cell, name] : cells) {
      if (!matching->current) name = kind->NameIfMatching(find(at), cell);
      if (name == nullptr) continue;
      const BlockTickStrategy next =
          visit(BlockInColumn(at.column, at.y * kSectionCells + cell), *name);
      UpdateTicking();
      if (next == BlockTickStrategy::kIgnored) continue;
      ++handled;
      const bool ticks = next == BlockTickStrategy::kContinue;
      if ((matching->current || find(at).first->ticking.Contains(cell)) != ticks)
        Touch(SectionAt(at), types.block)->ticking.Set(cell, ticks);
    }
  }
  return handled;
}

absl::Status ChunkStore::ScheduleTick(BlockPos position, Duration delay) {
  WK_RETURN_IF_ERROR(CheckWritable(position));
  WK_RETURN_IF_ERROR(Check(position, {"Block"}));
  const Ref<ChunkStore> column = ColumnAt(ColumnOf(position));
  WK_RETURN_IF_ERROR(AtBlock(position, CheckUnderstood(Kept(column), {"WorldkeepScheduledTicks"})));
  scheduled_->Set(position, delay);
  any().MarkChanged(column.any());
  return absl::OkStatus();
}

absl::Status ChunkStore::CancelTick(BlockPos position) {
  WK_RETURN_IF_ERROR(Check(position, {}));
  if (scheduled_->Cancel(position)) any().MarkChanged(ColumnAt(ColumnOf(position)).any());
  return absl::OkStatus();
}

void ChunkStore::StartDueTicks(Duration now) {
  for (const BlockPos cell : scheduled_->TakeDue(now)) {
    any().MarkChanged(ColumnAt(ColumnOf(cell)).any());
    if (GetBlock(cell).value_or(kEmpty) != kEmpty || GetFluid(cell).value_or(Fluid()) != Fluid())
      SetTicking(cell, true).IgnoreError();  // the cell has just been read
  }
}

}  // namespace worldkeep
