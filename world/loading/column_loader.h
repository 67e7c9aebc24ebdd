// Loads the columns that a World wants, nearest first and within its memory budget, and unloads
// those that it no longer does. No call waits for storage or for the generator.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "world/leases/lease_client.h"
#include "world/loading/column_replicas.h"

namespace worldkeep {

class ColumnLoader {
 public:
  ColumnLoader(LeaseClient& lease, ObjectTracker& tracker, ColumnReplicas& replicas);

  // Holds are counted.
  void Hold(Area area);
  void Release(Area area);
  // Loads a column once, for an unplaced entity, or notes that it is another server's.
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

  // Whether storage may have granted the column, though it is not tracked yet.
  bool IsLoading(ColumnPos position) const {
    return loads_.contains(position) || waits_.contains(position);
  }
  // Those, and the tracked columns.
  std::vector<ColumnPos> ClaimedOrAwaited();

  bool visiting() const { return visits_ > 0; }
  // Whether loads wait for memory that saving would free.
  bool needs_saving() const { return starved_ && !stuck_; }

 private:
  using Clock = std::chrono::steady_clock;

  enum class State : uint8_t {
    kQueued,
    kLoading,
    kRetrying,
    kWaiting,  // for another server, with a replica meanwhile
    kReplica,  // not for this server to claim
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
    std::optional<LoadedColumn> column;  // none if it is absent
  };

  struct Load {
    Future<Arrival> arrival;  // from storage, and then from the generator if it is absent
    std::shared_ptr<ClaimNotice> notice;
    bool generates = false;
  };

  Column& Want(ColumnPos position, double distance);
  void Drop(ColumnPos position, Duration linger);
  Future<Arrival> Generate(ColumnPos position, Claim claim);
  void Start(ColumnPos position);
  void Requeue(ColumnPos position, State from);
  void Arrive(ColumnPos position, absl::StatusOr<Arrival> arrival,
              std::shared_ptr<ClaimNotice> notice);
  void Conclude(ColumnPos position, State state);
  bool HasRoomFor(size_t columns) const;
  void NoteStarved(bool starved);

  LeaseClient& lease_;
  ObjectTracker& tracker_;
  ColumnReplicas& replicas_;

  std::unordered_map<ColumnPos, Column, ColumnPosHash> columns_;
  std::set<std::pair<double, ColumnPos>> queue_;
  std::map<ColumnPos, Load> loads_;
  std::map<ColumnPos, Load> waits_;
  std::set<ColumnPos> handing_over_;
  std::multimap<Clock::time_point, ColumnPos> retries_;
  std::set<std::pair<Duration, ColumnPos>> idle_;  // live, and not held
  Duration now_{};
  int visits_ = 0;
  bool closed_ = false;
  bool storage_failing_ = false;  // and that has been reported
  bool starved_ = false;          // a load waits for memory
  bool stuck_ = false;            // and nothing is going to free any

  ThreadPool generators_;
};

}  // namespace worldkeep
