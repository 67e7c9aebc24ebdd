// Loads the columns that a World wants, nearest first and within its memory budget, and unloads
// those that it no longer does. No call waits for storage or for the generator.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/chunks/internal/world/copies.h"

namespace worldkeep {

class ColumnLoader {
 public:
  ColumnLoader(WorldStorage& storage, Lease& lease, const std::string& world, Keeper& keeper,
               const WorldOptions& options);

  // Holds are counted.
  void Hold(Area area);
  void Release(Area area);
  // Loads a column once, for a stray to move into.
  void Visit(ColumnPos position);
  // The column is about to be discarded. If it is held, it is loaded again.
  void Forget(ColumnPos position);
  // Unloads a live column for another server, and then waits in line for it.
  void HandOver(ColumnPos position);
  // From now on nothing lingers, and nothing is loaded.
  void Close();

  // Called between ticks, in this order.
  void TakeArrivals();
  void Unload(Duration now);
  void StartLoads();

  // None while it is being loaded. An absent column is NOT_FOUND.
  std::optional<absl::Status> OutcomeOf(ColumnPos position) const;

  bool visiting() const { return visits_ > 0; }
  // Whether loads wait for memory that saving would free.
  bool needs_saving() const { return starved_ && !stuck_; }

 private:
  using Clock = std::chrono::steady_clock;

  enum class State : uint8_t {
    kQueued,
    kLoading,
    kRetrying,
    kWaiting,  // for another server, with a copy meanwhile
    kCopy,     // not for this server to claim
    kLive,
    kHandingOver,
    kFailed,
  };

  struct Column {
    State state = State::kQueued;
    int holds = 0;
    bool visit = false;
    double distance = 0;  // its key in queue_
    Duration leave_at{};  // its key in idle_
    int failures = 0;
    absl::Status failure{};  // of kFailed
  };

  struct Arrival {
    Claim claim;
    Holder<ChunkStore> holder;
    size_t bytes;
    bool generated;
  };

  // First the one, then the other.
  struct Load {
    Future<Claimed<ChunkStore>> claimed;
    std::shared_ptr<ClaimNotice> notice;
    std::optional<Future<Arrival>> prepared{};

    void Cancel() { prepared ? prepared->Cancel() : claimed.Cancel(); }
  };

  Column& Want(ColumnPos position, double distance);
  void Drop(ColumnPos position, Duration linger);
  Future<Arrival> Prepare(ColumnPos position, absl::StatusOr<Claimed<ChunkStore>> claimed);
  void Start(ColumnPos position);
  void Requeue(ColumnPos position, State from);
  void Arrive(ColumnPos position, absl::StatusOr<Arrival> arrival,
              std::shared_ptr<ClaimNotice> notice);
  void Conclude(ColumnPos position, State state);
  bool HasRoomFor(size_t columns) const;
  void NoteStarved(bool starved);

  Lease& lease_;
  std::string world_;
  Keeper& keeper_;
  const WorldOptions& options_;

  std::unordered_map<ColumnPos, Column, ColumnPosHash> columns_;
  std::set<std::pair<double, ColumnPos>> queue_;
  std::map<ColumnPos, Load> loads_;
  std::map<ColumnPos, Load> waits_;
  std::set<ColumnPos> handing_over_;
  Copies copies_;
  std::multimap<Clock::time_point, ColumnPos> retries_;
  std::set<std::pair<Duration, ColumnPos>> idle_;  // live, and not held
  Duration now_{};
  int visits_ = 0;
  bool closed_ = false;
  bool storage_failing_ = false;  // and that has been reported
  bool starved_ = false;          // a load waits for memory
  bool stuck_ = false;            // and nothing is going to free any

  // Apart, so that a slow generator does not hold up stored columns.
  ThreadPool measurer_{1};
  ThreadPool generators_;
};

}  // namespace worldkeep
