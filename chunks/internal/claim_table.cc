#include "worldkeep/chunks/internal/claim_table.h"

namespace worldkeep {
namespace {

absl::Status Cancelled() { return absl::CancelledError("the claim was cancelled"); }

}  // namespace

Claim ClaimTable::MakeClaim(const Address& address) {
  return Claim(std::shared_ptr<void>(nullptr, [table = shared_from_this(), address](void*) {
    table->Post([table, address] { table->Release(address); });
  }));
}

void ClaimTable::Post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (commits_ != nullptr) commits_->Execute(std::move(task));
}

void ClaimTable::Acquire(const Address& address, const std::stop_token& stop, Grant grant) {
  const auto waiter = std::make_shared<Waiter>(Waiter{std::move(grant), nullptr});
  std::unique_lock lock(mutex_);
  const auto [entry, free] = claimed_.try_emplace(address);
  if (!free) entry->second.push_back(waiter);
  lock.unlock();
  if (free) return waiter->grant(MakeClaim(address));
  waiter->on_stop = std::make_unique<std::stop_callback<std::function<void()>>>(
      stop, [this, address, weak = std::weak_ptr(waiter)] { Cancel(address, weak); });
}

void ClaimTable::Release(const Address& address) {
  std::unique_lock lock(mutex_);
  const auto entry = claimed_.find(address);
  if (entry == claimed_.end()) return;
  if (entry->second.empty()) {
    claimed_.erase(entry);
    return;
  }
  const std::shared_ptr<Waiter> next = std::move(entry->second.front());
  entry->second.pop_front();
  lock.unlock();
  next->grant(MakeClaim(address));
}

void ClaimTable::Cancel(const Address& address, const std::weak_ptr<Waiter>& waiter) {
  const std::shared_ptr<Waiter> cancelled = waiter.lock();
  std::unique_lock lock(mutex_);
  const auto entry = claimed_.find(address);
  if (entry == claimed_.end() || entry->second.remove(cancelled) == 0) return;
  lock.unlock();
  cancelled->grant(Cancelled());
}

void ClaimTable::Close() {
  std::unique_lock lock(mutex_);
  commits_ = nullptr;
  const auto claimed = std::exchange(claimed_, {});
  lock.unlock();
  for (const auto& [address, waiters] : claimed) {
    for (const auto& waiter : waiters) waiter->grant(Cancelled());
  }
}

}  // namespace worldkeep
