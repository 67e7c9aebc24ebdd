#include "worldkeep/chunks/internal/world/copies.h"

namespace worldkeep {

void Copies::Receive(absl::StatusOr<ViewUpdate> update) {
  const std::lock_guard lock(mutex_);
  if (!update.ok()) {
    arrived_failure_ = update.status();
    return;
  }
  for (const ColumnPos position : update->unloaded) arrivals_[position].reset();
  for (auto& [position, column] : update->columns) arrivals_[position] = std::move(column);
}

void Copies::Update() {
  absl::Status failure;
  if (std::exchange(moved_, false)) {
    if (!subscription_)
      subscription_ = storage_.WatchViews(world_, std::bind_front(&Copies::Receive, this));
    std::vector<ColumnView> views;
    views.reserve(wanted_.size());
    for (const ColumnPos position : wanted_) views.push_back({position});
    failure = subscription_->SetViews(std::move(views));
  }
  std::unique_lock lock(mutex_);
  Arrivals arrivals = std::exchange(arrivals_, {});
  failure.Update(std::exchange(arrived_failure_, {}));
  lock.unlock();

  ChunkStore::CopyMap& copies = keeper_.copies();
  for (auto& [position, column] : arrivals) {
    if (column) {
      copies.insert_or_assign(position, *std::move(column));
    } else {
      copies.erase(position);
    }
  }
  for (const auto& [position, column] : arrivals) {
    if (options_.on_copy && wanted_.contains(position)) options_.on_copy(position);
  }
  if (failure.ok()) return;
  failure_ = At("the copies of other servers' columns have stopped", failure);
  options_.on_problem(failure_);
  subscription_.reset();
  copies.clear();
}

void Copies::Close() {
  subscription_.reset();
  wanted_.clear();
  moved_ = false;
}

std::optional<absl::Status> Copies::OutcomeOf(ColumnPos position) const {
  const auto copy = keeper_.copies().find(position);
  if (copy != keeper_.copies().end()) return copy->second.status();
  return subscription_ || moved_ ? std::nullopt : std::optional(failure_);
}

}  // namespace worldkeep
