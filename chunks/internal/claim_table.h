// Who has claimed what among the users of one WorldStorage, and who waits. Threads may share it.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

class ClaimTable : public std::enable_shared_from_this<ClaimTable> {
 public:
  using Grant = std::function<void(const absl::StatusOr<Claim>&)>;

  // Releases take their turn on `commits`, which must live until Close.
  explicit ClaimTable(Executor& commits) : commits_(&commits) {}

  // Calls `grant` once, on any thread: with the claim, or with CANCELLED.
  void Acquire(const Address& address, const std::stop_token& stop, Grant grant);

  // Cancels those who wait.
  void Close();

 private:
  struct Waiter {
    Grant grant;
    std::unique_ptr<std::stop_callback<std::function<void()>>> on_stop;
  };

  Claim MakeClaim(const Address& address);
  void Post(std::function<void()> task);
  void Release(const Address& address);
  void Cancel(const Address& address, const std::weak_ptr<Waiter>& waiter);

  std::mutex mutex_;   // guards all below
  Executor* commits_;  // null once closed
  std::map<Address, std::list<std::shared_ptr<Waiter>>> claimed_;
};

}  // namespace worldkeep
