// Decides whether a value that is no longer current is kept, and records for whom.
//
// Each such version that is kept has one entry, under its retainer: history, a pin or a fork. When
// the retainer lets go, the version is reassigned to another that needs it, or is removed.
#pragma once

#include <string>
#include <string_view>

#include "storage/state/universe_state.h"

namespace worldkeep {

inline constexpr uint64_t kHistory = 0;  // the retainer; any other is the id of a pin or a fork

class RetentionIndex {
 public:
  // Reads the tables of `next`, and keeps its counts of bytes.
  RetentionIndex(UniverseState& next, Batch& batch) : next_(next), batch_(batch) {}

  // For the value under `key`, written at `from`, that is being replaced or removed at `until`.
  absl::Status Retire(const std::string& key, uint64_t from, uint64_t until);
  // For a value of a deleted world. It stays where it is for as long as it is kept.
  void RetireInPlace(std::string_view key, std::string_view value, uint64_t until);
  // For an entry whose retainer has let go.
  void Reassign(std::string_view entry_key, std::string_view entry_value);

  // The same, where the caller knows who needs it next. With none, the version is removed.
  void AssignTo(std::optional<uint64_t> retainer, std::string_view entry_key,
                std::string_view entry_value);

  bool IsRetainer(uint64_t id) const;

 private:
  std::optional<uint64_t> RetainerOf(std::string_view stored_key, uint64_t from,
                                     uint64_t until) const;
  // Removes the version if it has no retainer.
  void Enter(std::optional<uint64_t> retainer, std::string_view stored_key, uint64_t from,
             uint64_t until, uint64_t bytes);
  uint64_t& BytesOf(uint64_t retainer);

  UniverseState& next_;
  Batch& batch_;
};

}  // namespace worldkeep
