#include "chunks/block_ticks.h"

#include <algorithm>
#include <ranges>

#include "chunks/holder_values.h"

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
  const auto columns = std::views::keys(by_column_);
  return {columns.begin(), columns.end()};
}

const std::string* TickingKind::Pattern::Match(const std::string& name) {
  const auto [answer, added] = answers.try_emplace(name);
  if (added) answer->second = text.empty() || MatchesBlock(text, name);
  return answer->second ? &answer->first : nullptr;
}

bool TickingKind::Pattern::MatchesAny(const Palette<std::string>* palette) {
  if (text.empty()) return true;
  if (palette == nullptr || palette->layout().entries.empty()) return Match(kEmpty) != nullptr;
  return std::ranges::any_of(palette->layout().entries,
                             [this](const auto& entry) { return Match(entry.key) != nullptr; });
}

const std::string* TickingKind::NameIfMatching(Components section, int cell) {
  if (!section.first->ticking.Contains(cell)) return nullptr;
  const std::string* block = blocks_.Match(section.first->blocks.Get(cell));
  if (block == nullptr || fluids_.text.empty()) return block;
  const Palette<std::string>* fluids = FluidsOf(section);
  const std::string* fluid =
      fluids == nullptr ? fluids_.Match(kEmpty) : fluids_.Match(fluids->Get(cell));
  return fluid == nullptr || blocks_.text.empty() ? fluid : block;
}

void TickingKind::Note(SectionPos section, bool ticks) {
  if (const auto old = found_.extract(section)) {
    count_ -= old.mapped()->cells.size();
    old.mapped()->current = false;
  }
  if (ticks) {
    stale_.insert(section);
  } else {
    stale_.erase(section);
  }
}

void TickingKind::Search(SectionPos at, Components section) {
  if (!blocks_.MatchesAny(&section.first->blocks) || !fluids_.MatchesAny(FluidsOf(section))) return;
  Matching matching{at};
  for (const int cell : section.first->ticking.Cells()) {
    if (const std::string* name = NameIfMatching(section, cell))
      matching.cells.push_back({cell, name});
  }
  count_ += matching.cells.size();
  if (!matching.cells.empty()) found_[at] = std::make_shared<Matching>(std::move(matching));
}

std::vector<TickingKind::Run> TickingKind::Next(size_t most,
                                                absl::FunctionRef<Components(SectionPos)> find) {
  for (const SectionPos at : std::exchange(stale_, {})) Search(at, find(at));
  std::vector<Run> runs;
  size_t left = std::min(most, count_);
  for (auto each = found_.lower_bound(next_.first); left > 0; ++each) {
    if (each == found_.end()) each = found_.begin();
    const auto& [at, matching] = *each;
    const int first = runs.empty() && at == next_.first ? std::exchange(next_.second, 0) : 0;
    const std::span cells(
        std::ranges::lower_bound(matching->cells, first, {}, &Matching::Cell::index),
        matching->cells.end());
    if (cells.empty()) continue;
    const Run& run = runs.emplace_back(Run{matching, cells.first(std::min(left, cells.size()))});
    left -= run.cells.size();
    next_ = {at, run.cells.back().index + 1};
  }
  return runs;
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
