// The units that a World saves one by one: each entity, the terrain of each column, each player,
// resource and letter. A unit knows where it is stored and where it belongs, so a commit can take
// any set of them and leave each stored once. Unless a header says otherwise, all in this folder is
// used on the world's thread.
#pragma once

#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "worldkeep/chunks/address.h"
#include "worldkeep/chunks/future.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {

struct TrackedObject;

// Never used twice, and never 0.
using UnitId = uint64_t;
// Threads may share it.
using SharedHolder = std::shared_ptr<const detail::AnyHolder>;
using DonePromise = std::shared_ptr<detail::FutureState<Done>>;

template <class Kind>
SharedHolder Shared(Holder<Kind> holder) {
  return std::make_shared<const detail::AnyHolder>(std::move(holder.any()));
}

template <class Kind>
Holder<Kind> Typed(const detail::AnyHolder& any) {
  Holder<Kind> holder;
  holder.any() = any;
  return holder;
}

inline void CompleteAll(const std::vector<DonePromise>& promises, const absl::Status& status) {
  for (const DonePromise& promise : promises)
    promise->Complete(status.ok() ? absl::StatusOr<Done>(Done()) : status);
}

// What a commit is to do with a letter, or with an entity or a player that leaves this server.
struct Delivery {
  Address address;        // the letter's, or that of the column that it goes to
  Revision read{};        // of a letter that has been taken
  Document content{};     // of a letter that is sent
  SharedHolder holder{};  // of what leaves, as it is to arrive
  DonePromise promise{};  // may be null

  void Complete(const absl::Status& status) const {
    if (promise) CompleteAll({promise}, status);
  }
};

struct SaveUnit {
  enum class Kind : uint8_t { kEntity, kTerrain, kPlayer, kResource, kSentLetter, kTakenLetter };

  UnitId id;
  Kind kind;

  detail::AnyRef ref{};    // while it is in a store; terrain has none
  SharedHolder pending{};  // its value when it left the store
  // Its stored value or, until it is saved, its first. Stored terrain has only its records.
  SharedHolder saved{};

  TrackedObject* stored_in = nullptr;  // null until it has been saved
  TrackedObject* host = nullptr;       // null for an entity that is gone, or has no column
  uint64_t rank = 0;                   // an entity's place in the list of its host
  std::shared_ptr<const Delivery> delivery{};

  uint64_t version = 0;     // rises with each change
  bool dirty = false;       // since it was last in a batch
  bool only_moved = false;  // and nothing has changed but its Transform
  bool saving = false;      // in the batch that is being written
  bool refused = false;     // the last time that it was written

  // Of an entity.
  ColumnPos host_at{};  // saves a look at the host on each move
  std::optional<ColumnPos> unplaced_in{};
  bool departure_failed = false;  // it is tried again with the next autosave
  bool reported = false;          // as standing in no column

  bool live() const { return ref.store != 0; }
  bool unsaved() const { return dirty || saving; }
};

class SaveUnits {
 public:
  SaveUnit& Add(SaveUnit::Kind kind);
  void Erase(SaveUnit& unit);
  // Null if there is none. A pointer is valid until that unit is erased.
  SaveUnit* Find(UnitId id);
  // `ref` is in the entity store.
  SaveUnit* Of(detail::AnyRef ref) const {
    SaveUnit* unit = ref.index < by_slot_.size() ? by_slot_[ref.index] : nullptr;
    return unit != nullptr && unit->ref == ref ? unit : nullptr;
  }

  // These two are for entities and players.
  void Bind(SaveUnit& unit, detail::AnyRef ref);
  void Unbind(SaveUnit& unit);

  void MarkMoved(SaveUnit& unit) {
    ++unit.version;
    if (std::exchange(unit.dirty, true)) return;
    unit.only_moved = true;
    dirty_.push_back(unit.id);
  }
  void MarkChanged(SaveUnit& unit) {
    MarkMoved(unit);
    unit.only_moved = false;
  }
  // Without repeats.
  std::vector<SaveUnit*> Dirty();

  // Gets it saved within a share interval.
  void SaveSoon(const SaveUnit& unit) { urgent_.insert(unit.id); }
  bool any_urgent() const { return !urgent_.empty(); }
  std::set<UnitId> TakeUrgent() { return std::exchange(urgent_, {}); }

  size_t sent_letters() const { return sent_letters_; }

 private:
  // Each tick looks at all that move. Scattered among the columns, each would cost a cache miss.
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::unordered_map<UnitId, SaveUnit> all_{&memory_};
  UnitId last_id_ = 0;
  std::vector<SaveUnit*> by_slot_;
  std::vector<UnitId> dirty_;  // some have been saved or erased since, or are listed again
  std::set<UnitId> urgent_;
  size_t sent_letters_ = 0;
};

}  // namespace worldkeep
