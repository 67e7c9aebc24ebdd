// Reading the list of commits.
#pragma once

#include "absl/functional/function_ref.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

// DATA_LOSS also if it has been trimmed.
absl::StatusOr<JournalEntry> ReadJournalEntry(const EngineSnapshot& snapshot, uint64_t revision);

// Visits the entries after a revision, for as long as `visit` returns true. OUT_OF_RANGE if some of
// them have been trimmed.
absl::Status ReadJournal(const UniverseState& state, uint64_t after,
                         absl::FunctionRef<bool(const JournalEntry&)> visit);

// Picks out the changes that lie in a scope. A world's name stands for the world that has it and
// for the deleted ones that had it last. A temporary world has no changes.
class JournalFilter {
 public:
  JournalFilter(const UniverseState& state, const Scope& scope)
      : catalog_(*state.catalog), scope_(scope) {}

  // None if it is not in the scope.
  std::optional<Address> AddressOf(const JournalEntry::Change& change) const;
  bool ChangesAny(const JournalEntry& entry) const;
  // Whether it created, renamed, marked or deleted a world of the scope.
  bool ChangesWorld(const JournalEntry& entry) const;

 private:
  const Catalog& catalog_;
  const Scope& scope_;
};

absl::StatusOr<LogPage> ReadLog(const UniverseState& state, const LogQuery& query);

}  // namespace worldkeep
