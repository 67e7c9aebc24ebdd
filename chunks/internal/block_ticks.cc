#include "worldkeep/chunks/internal/block_ticks.h"

#include <algorithm>

#include "worldkeep/chunks/internal/holder_values.h"

namespace worldkeep {
namespace {

constexpr std::chrono::milliseconds kLongestDelay = std::chrono::years(100);
// A game that makes up patterns as it goes must not keep them all up to date.
constexpr size_t kMaxKinds = 1024;

const Palette<std::string>* FluidsOf(TickingKind::Components section) {
  return section.second == nullptr ? nullptr : &section.second->fluids;
}

}  // namespace

void TickSchedule::Set(BlockPos cell, Duration delay) {
  Cancel(cell);
  const Duration due = now_ + std::clamp<Duration>(delay, {}, kLongestDelay);
  by_column_[ColumnOf(cell)][cell] = due;
  by_time_.emplace(due, cell);
}

bool TickSchedule::Cancel(BlockPos cell) {
  const auto column = by_column_.find(ColumnOf(cell));
  if (column == by_column_.end()) return false;
  const auto entry = column->second.extract(cell);
  if (entry) by_time_.erase({entry.mapped(), cell});
  if (column->second.empty()) by_column_.erase(column);
  return !entry.empty();
}

std::vector<BlockPos> TickSchedule::TakeDue(Duration now) {
  now_ = now;
  std::vector<BlockPos> due;
  while (!by_time_.empty() && by_time_.begin()->first <= now)
    Cancel(due.emplace_back(by_time_.begin()->second));
  return due;
}

void TickSchedule::Add(ColumnPos column, const ScheduledTicks& ticks) {
  for (size_t i = 0; i < std::min(ticks.cells.size(), ticks.millis.size()); ++i) {
    Set(BlockInColumn(column, ticks.cells[i]),
        std::clamp(std::chrono::milliseconds(ticks.millis[i]), {}, kLongestDelay));
  }
}

void TickSchedule::Drop(ColumnPos column) {
  const auto cells = by_column_.extract(column);
  if (!cells) return;
  for (const auto& [cell, due] : cells.mapped()) by_time_.erase({due, cell});
}

ScheduledTicks TickSchedule::Of(ColumnPos column) const {
  ScheduledTicks ticks;
  for (const auto& [cell, due] : by_column_.at(column)) {
    ticks.cells.push_back(IndexBlockInColumn(cell.x, cell.y, cell.z));
    ticks.millis.push_back(ceil<std::chrono::milliseconds>(due - now_).count());
  }
  return ticks;
}

std::vector<ColumnPos> TickSchedule::Columns() const {
  std::vector<ColumnPos> columns;
  columns.reserve(by_column_.size());
  for (const auto& [column, cells] : by_column_) columns.push_back(column);
  return columns;
}

bool TickingKind::Pattern::Matches(const std::string& name) {
  if (text.empty()) return true;
  const auto [answer, added] = answers.try_emplace(name);
  if (added) answer->second = MatchesBlock(text, name);
  return answer->second;
}

bool TickingKind::Pattern::MatchesAny(const Palette<std::string>* palette) {
  if (palette == nullptr || palette->layout().entries.empty()) return Matches(kEmpty);
  return std::ranges::any_of(palette->layout().entries,
                             [this](const auto& entry) { return Matches(entry.key); });
}

bool TickingKind::Matches(Components section, int cell) {
  const Palette<std::string>* fluids = FluidsOf(section);
  return blocks_.Matches(section.first->blocks.Get(cell)) &&
         (fluids == nullptr ? fluids_.Matches(kEmpty) : fluids_.Matches(fluids->Get(cell)));
}

void TickingKind::Note(SectionPos section, bool ticks) {
  if (const auto old = cells_.extract(section)) count_ -= old.mapped().size();
  if (ticks) {
    stale_.insert(section);
  } else {
    stale_.erase(section);
  }
}

std::vector<BlockPos> TickingKind::Next(size_t most,
                                        absl::FunctionRef<Components(SectionPos)> find) {
  for (const SectionPos at : std::exchange(stale_, {})) {
    const Components section = find(at);
    if (!blocks_.MatchesAny(&section.first->blocks) || !fluids_.MatchesAny(FluidsOf(section)))
      continue;
    std::vector<uint16_t> cells = section.first->ticking.Cells();
    std::erase_if(cells, [&](int cell) { return !Matches(section, cell); });
    count_ += cells.size();
    if (!cells.empty()) cells_[at] = {cells.begin(), cells.end()};
  }
  std::vector<BlockPos> found;
  const size_t wanted = std::min(most, count_);
  found.reserve(wanted);
  for (auto section = cells_.lower_bound(next_.first); found.size() < wanted; ++section) {
    if (section == cells_.end()) section = cells_.begin();
    const auto& [at, cells] = *section;
    const int first = found.empty() && at == next_.first ? std::exchange(next_.second, 0) : 0;
    for (auto cell = std::ranges::lower_bound(cells, first);
         cell != cells.end() && found.size() < wanted; ++cell) {
      found.push_back(BlockInColumn(at.column, at.y * kSectionCells + *cell));
      next_ = {at, *cell + 1};
    }
  }
  return found;
}

void TickingIndex::Note(SectionPos section, bool ticks) {
  if (ticks) sections_.insert(section);
  if (!ticks && sections_.erase(section) == 0) return;
  for (const auto& [patterns, kind] : kinds_) kind->Note(section, ticks);
}

std::shared_ptr<TickingKind> TickingIndex::Of(const TickingFilter& filter) {
  if (kinds_.size() > kMaxKinds) kinds_.clear();
  std::shared_ptr<TickingKind>& kind = kinds_[{filter.blocks, filter.fluids}];
  if (!kind) kind = std::make_shared<TickingKind>(filter, sections_);
  return kind;
}

}  // namespace worldkeep
