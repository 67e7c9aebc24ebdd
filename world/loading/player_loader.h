// Loads the players that join a World, and holds the columns around each.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>

#include "world/loading/column_loader.h"

namespace worldkeep {

class PlayerLoader {
 public:
  using Promise = std::shared_ptr<detail::FutureState<Ref<EntityStore>>>;

  PlayerLoader(LeaseClient& lease, ObjectTracker& tracker, ColumnLoader& columns)
      : lease_(lease), tracker_(tracker), columns_(columns) {}

  void Add(Uuid uuid, Holder<EntityStore> first_time, std::optional<Duration> patience,
           Promise promise);

  // Called between ticks.
  void TakeArrivals();
  void MoveViews();

  // Cancels the loads, and unloads every player.
  void Close();

 private:
  using Clock = std::chrono::steady_clock;

  struct Load {
    Holder<EntityStore> first_time;
    Promise promise;
    std::optional<Clock::time_point> deadline;
    bool last_try = false;  // whose answer names the holder
    std::optional<Future<Claimed<EntityStore>>> claimed{};
    std::shared_ptr<ClaimNotice> notice{};
    int failures = 0;
    Clock::time_point not_before{};
  };

  // None while the load goes on.
  std::optional<absl::StatusOr<Ref<EntityStore>>> Advance(Uuid uuid, Load& load);
  void StartClaim(Uuid uuid, Load& load);
  Ref<EntityStore> Enter(TrackedObject& player);
  Ref<EntityStore> Arrive(Uuid uuid, Claimed<EntityStore> claimed, Load& load);

  LeaseClient& lease_;
  ObjectTracker& tracker_;
  ColumnLoader& columns_;
  std::map<Uuid, Load> loads_;
  std::map<Uuid, Area> views_;
  bool closed_ = false;
};

}  // namespace worldkeep
