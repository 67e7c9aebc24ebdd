// The revisions at which the whole universe stays readable, whatever is trimmed. Threads may share
// one that does not change.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "storage/state/catalog.h"
#include "util/client_id.h"

namespace worldkeep {

// The ids of pins have this bit, so that none is that of a fork.
inline constexpr uint64_t kPinBit = uint64_t{1} << 63;

// A snapshot, if it has a name; a hold, which is not stored, if it has `idle`; or else a restore
// point's or a job's.
struct Pin {
  uint64_t id = 0;
  uint64_t revision = 0;
  std::string name{};
  std::string author{};
  WallTime time{};
  // In milliseconds since it was last read.
  std::shared_ptr<std::atomic<int64_t>> idle{};
  // The worlds whose history there had been forgotten before it was made, or that it is not of.
  std::set<OwnerId> blind{};
  bool of_point = false;
  bool narrow = false;  // it was made for some worlds only
  ClientId client{};    // of a hold

  Mutation Encode() const;
};

struct UniverseState;

class Pins {
 public:
  static absl::StatusOr<Pins> Load(const EngineSnapshot& snapshot);

  // Its revision must be readable. It replaces a pin of the same id.
  void Add(Pin pin, const UniverseState& now, Batch& batch);
  void Remove(uint64_t id, Batch& batch);

  const std::map<uint64_t, Pin>& all() const { return by_id_; }
  // Null if there is none.
  const Pin* Named(const std::string& name) const;
  const Pin* At(uint64_t revision) const;
  const Pin* OfPoint(uint64_t revision) const;
  // One that sees the owner at a revision from `from` up to, and without, `until`.
  std::optional<uint64_t> Seeing(OwnerId owner, uint64_t from, uint64_t until) const;
  // Keeps the holds on that revision from lapsing.
  void NoteRead(uint64_t revision) const;

 private:
  void Put(Pin pin);

  std::map<uint64_t, Pin> by_id_;
  std::set<std::pair<uint64_t, uint64_t>> by_revision_;  // with the id
};

}  // namespace worldkeep
