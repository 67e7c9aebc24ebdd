// The pieces that a World saves one by one: each entity, the terrain of each column, each player,
// resource and letter. A piece knows where it is stored and where it belongs, so a commit can take
// any set of them and leave each stored once. Like all in this folder that does not say otherwise,
// they are used on the world's thread.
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
using PieceId = uint64_t;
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

// What a commit is to do with a letter, or with an entity or a player that leaves this server.
struct Errand {
  Address address;        // the letter's, or that of the column that it goes to
  Revision read{};        // of a letter that has been taken
  Document content{};     // of a letter that is sent
  SharedHolder holder{};  // of what leaves, as it is to arrive
  DonePromise promise{};  // may be null

  void Complete(const absl::Status& status) const {
    if (promise) promise->Complete(status.ok() ? absl::StatusOr<Done>(Done()) : status);
  }
};

struct SaveUnit {
  enum class Kind : uint8_t { kEntity, kTerrain, kPlayer, kResource, kSentLetter, kTakenLetter };

  PieceId id;
  Kind kind;

  detail::AnyRef ref{};   // while it is in a store; terrain has none
  SharedHolder parked{};  // what it was when it left the store
  // As it is stored or, until it is, as it began. Stored terrain has only its records.
  SharedHolder saved{};

  TrackedObject* stored_in = nullptr;  // null until it has been saved
  TrackedObject* home = nullptr;       // null for an entity that is gone, or has no column
  uint64_t rank = 0;              // an entity's place in the list of its home
  std::shared_ptr<const Errand> errand{};

  uint64_t version = 0;     // rises with each change
  bool dirty = false;       // since it was last in a cut
  bool only_moved = false;  // and nothing has changed but its Transform
  bool saving = false;      // in the cut that is being written
  bool refused = false;     // the last time that it was written

  // Of an entity.
  ColumnPos home_at{};  // spares each move a look at the home
  std::optional<ColumnPos> strayed_into{};
  bool bounced = false;   // it could not leave, and waits for the next autosave to try again
  bool reported = false;  // as standing nowhere

  bool live() const { return ref.store != 0; }
  bool unsaved() const { return dirty || saving; }
};

class SaveUnits {
 public:
  SaveUnit& Add(SaveUnit::Kind kind);
  void Erase(SaveUnit& piece);
  // Null if there is none. A pointer is valid until that piece is erased.
  SaveUnit* Find(PieceId id);
  // `ref` is in the entity store.
  SaveUnit* Of(detail::AnyRef ref) const {
    SaveUnit* piece = ref.index < by_slot_.size() ? by_slot_[ref.index] : nullptr;
    return piece != nullptr && piece->ref == ref ? piece : nullptr;
  }

  // These two are for entities and players.
  void Bind(SaveUnit& piece, detail::AnyRef ref);
  void Unbind(SaveUnit& piece);

  void MarkMoved(SaveUnit& piece) {
    ++piece.version;
    if (std::exchange(piece.dirty, true)) return;
    piece.only_moved = true;
    dirty_.push_back(piece.id);
  }
  void MarkChanged(SaveUnit& piece) {
    MarkMoved(piece);
    piece.only_moved = false;
  }
  // Each once.
  std::vector<SaveUnit*> Dirty();

  // Has it saved within a share interval.
  void Hurry(const SaveUnit& piece) { hurried_.insert(piece.id); }
  bool any_hurried() const { return !hurried_.empty(); }
  std::set<PieceId> TakeHurried() { return std::exchange(hurried_, {}); }

  size_t sent_letters() const { return sent_letters_; }

 private:
  // Each tick looks at all that move. Scattered among the columns, each would cost a cache miss.
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::unordered_map<PieceId, SaveUnit> all_{&memory_};
  PieceId last_id_ = 0;
  std::vector<SaveUnit*> by_slot_;
  std::vector<PieceId> dirty_;  // some have been saved or erased since, or are listed again
  std::set<PieceId> hurried_;
  size_t sent_letters_ = 0;
};

}  // namespace worldkeep
