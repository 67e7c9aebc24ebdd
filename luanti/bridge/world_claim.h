// A lease with the claim of one whole world, and the commits under it. For one thread at a time.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "absl/functional/function_ref.h"
#include "client/remote_store.h"

namespace worldkeep::luanti {

// What the bridge's calls to the service have in common.
struct Uplink {
  RemoteStore& store;
  std::string world;
  std::string holder;
  std::function<void(const Document& event)> log;
  std::stop_token stop;

  // Repeats a call for as long as the service is away, or its disk full.
  absl::Status Persist(absl::FunctionRef<absl::Status()> call) const;
  // The latest commit after that revision that changed a column of the world.
  absl::StatusOr<std::optional<LogEntry>> LastChangeAfter(uint64_t revision) const;
};

class WorldClaim {
 public:
  // Waits while another lease has the world or it is incomplete, for as long as it is `wanted`.
  static absl::StatusOr<std::unique_ptr<WorldClaim>> Take(const Uplink& uplink,
                                                          absl::FunctionRef<bool()> wanted);
  ~WorldClaim();

  // Fails for good once anyone else may have changed the world. A lease that has only run out is
  // replaced.
  absl::Status Check();
  absl::StatusOr<Revision> Commit(std::vector<Write> writes);

  // Up to here, all changes to its columns have been seen.
  Revision known() const { return known_; }

 private:
  enum class State : uint8_t { kHeld, kLapsed, kLost };

  explicit WorldClaim(const Uplink& uplink) : uplink_(uplink) {}

  // ABORTED if the world has to be waited for.
  absl::StatusOr<Revision> TryClaim();
  absl::Status TakeBack();
  void Note(const absl::StatusOr<LeaseStatus>& renewal);

  const Uplink& uplink_;
  LeaseId lease_{};
  uint64_t sequence_ = 0;
  uint32_t world_id_ = 0;
  Revision known_;
  std::atomic<State> state_ = State::kLapsed;
  std::jthread heartbeat_;
};

}  // namespace worldkeep::luanti
