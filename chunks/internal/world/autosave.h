// Decides when a World is saved, takes each cut, and deals with how it went. One cut is written at
// a time, and each has every change so far, so nothing waits longer than an interval and two
// writes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/chunks/internal/world/cut_writer.h"
#include "worldkeep/chunks/internal/world/keeper.h"

namespace worldkeep {

class Autosave {
 public:
  using Promise = std::shared_ptr<detail::FutureState<Done>>;

  // `discarded` hears of each column that has to be loaded afresh.
  Autosave(Lease& lease, Keeper& keeper, const WorldOptions& options, Executor& world,
           std::function<void(ColumnPos)> discarded);

  // These two are called between ticks: the first to deal with a cut that has been written, and the
  // second to take the next if it is due.
  void Finish();
  void Begin(Duration now);

  // Gives up a resident whose claim is lost, with all that is joined to it. Returns false, and does
  // nothing, while a cut is being written.
  bool Lose(Resident& resident, const absl::Status& why);

  // Each makes the next cut due. The second leaves out what was refused before.
  void Request(Promise promise) { requested_.push_back(std::move(promise)); }
  void Hurry() { hurry_ = true; }

  // From now on each cut is due at once, and what is refused is discarded.
  void BeginClosing() { closing_ = true; }
  void GiveUp() { give_up_.request_stop(); }

  bool busy() const { return writing_.has_value() || !requested_.empty(); }
  // The first unsaved change that was discarded since the last call.
  absl::Status TakeLoss() { return std::exchange(first_loss_, {}); }
  Duration pause() const { return pause_; }

 private:
  Cut TakeCut(bool with_refused);
  void Record(const CutGroup& group);
  void Refuse(Resident& member, const absl::Status& cause, bool lost);
  void Complete(absl::Status status);

  Lease& lease_;
  Keeper& keeper_;
  const WorldOptions& options_;
  Executor& world_;
  std::function<void(ColumnPos)> discarded_;

  Duration last_full_cut_{};
  Duration last_cut_{};
  Duration pause_{};
  bool hurry_ = false;
  bool columns_wait_ = false;
  bool closing_ = false;
  std::vector<Promise> requested_;
  std::vector<Promise> promised_;  // with the cut that is being written
  std::optional<Future<Cut>> writing_;
  absl::Status first_loss_;
  std::stop_source give_up_;
  ThreadPool writer_{1};
};

}  // namespace worldkeep
