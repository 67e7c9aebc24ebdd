// What a ChunkStore keeps so that ticking blocks costs only those that are due. One thread at a
// time uses each.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "worldkeep/chunks/chunk_store.h"

namespace worldkeep {

// The cells that start to tick later.
class TickSchedule {
 public:
  void Set(BlockPos cell, Duration delay);
  // Returns whether it was scheduled.
  bool Cancel(BlockPos cell);
  // Sets the time, and takes out those that are due.
  std::vector<BlockPos> TakeDue(Duration now);

  void Add(ColumnPos column, const ScheduledTicks& ticks);
  void Drop(ColumnPos column);
  bool Has(ColumnPos column) const { return by_column_.contains(column); }
  ScheduledTicks Of(ColumnPos column) const;
  std::vector<ColumnPos> Columns() const;

 private:
  Duration now_{};
  std::map<ColumnPos, std::map<BlockPos, Duration>> by_column_;
  std::set<std::pair<Duration, BlockPos>> by_time_;
};

// The ticking cells that match one pair of patterns. A section is searched only after it has
// changed, and then only if its palettes have such a name.
class TickingKind {
 public:
  // The second is null if the section has no fluids.
  using Components = std::pair<const BlockSection*, const FluidSection*>;

  // What a search of a section has found. With it a visit need not touch the section's memory.
  struct Matching {
    struct Cell {
      int index;
      const std::string* name;  // lasts as long as the kind
    };

    SectionPos section;
    std::vector<Cell> cells{};
    bool current = true;  // the section has not changed since
  };
  struct Run {
    std::shared_ptr<const Matching> of;
    std::span<const Matching::Cell> cells;
  };

  TickingKind(const TickingFilter& filter, std::set<SectionPos> sections)
      : blocks_{filter.blocks}, fluids_{filter.fluids}, stale_(std::move(sections)) {}

  void Note(SectionPos section, bool ticks);
  // In turn, from where the last call stopped.
  std::vector<Run> Next(size_t most, absl::FunctionRef<Components(SectionPos)> find);
  // The cell's block, or its fluid if only fluids are asked for. Null unless it ticks and matches.
  const std::string* NameIfMatching(Components section, int cell);

 private:
  struct Pattern {
    std::string text;
    std::unordered_map<std::string, bool> answers{};

    // A lasting copy of the name, or null.
    const std::string* Match(const std::string& name);
    bool MatchesAny(const Palette<std::string>* palette);
  };

  void Search(SectionPos at, Components section);

  Pattern blocks_;
  Pattern fluids_;
  std::set<SectionPos> stale_;
  std::map<SectionPos, std::shared_ptr<Matching>> found_;
  size_t count_ = 0;
  std::pair<SectionPos, int> next_{{{INT32_MIN, INT32_MIN}, INT32_MIN}, 0};
};

// The sections in which any cell ticks.
class TickingIndex {
 public:
  // For a section that has come, changed or gone.
  void Note(SectionPos section, bool ticks);
  const std::set<SectionPos>& sections() const { return sections_; }
  std::shared_ptr<TickingKind> Of(const TickingFilter& filter);

 private:
  std::set<SectionPos> sections_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<TickingKind>> kinds_;
};

}  // namespace worldkeep
