// What one Lease has claimed, waits for and is letting go, and the calls that keep storage in step
// with that. Its calls block, and one thread makes them all.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <stop_token>

#include "records/record_store.h"

namespace worldkeep {

class ClaimTracker {
 public:
  struct Request {
    ClaimOptions options;
    std::stop_token cancelled;
    // Called once, unless it is cancelled. The claim is empty if the object's status is neither OK
    // nor NOT_FOUND.
    std::function<void(Claim, StoredObject)> deliver;
  };

  struct Hooks {
    // Makes a claim whose end leads to a call of Ended with the same number.
    std::function<Claim(const Address&, uint64_t serial)> make_claim;
    std::function<void(LeaseId)> opened;
  };

  // `closing` cancels claims, and not commits.
  ClaimTracker(RecordStore& store, LeaseRequest lease, std::stop_token closing, Hooks hooks)
      : store_(store),
        request_(std::move(lease)),
        closing_(std::move(closing)),
        hooks_(std::move(hooks)) {}

  // These three only take note. Send acts on it.
  void Want(const Address& target, Request request);
  void DropCancelled(const Address& target);
  void Ended(const Address& target, uint64_t serial);

  // Makes a bounded number of calls, and returns whether there is more to send at once.
  bool Send();
  // Asks storage what has become of the lease and its claims.
  void Refresh(bool waits_forgotten, const std::stop_token& stop);

  // Opens the lease if need be, and takes back what an earlier one had.
  absl::Status EnsureLease(const std::stop_token& stop);
  // Any thread. Zero until that has been done.
  LeaseId ready_lease() const { return ready_lease_; }

  absl::StatusOr<Revision> Commit(CommitRequest request, const std::vector<Claim>& releases);

  absl::Status Fork(ForkRequest request);

  void Close();

 private:
  enum class State : uint8_t { kUnsent, kWaiting, kHeld, kToTakeBack, kLost, kToRelease };

  struct Entry {
    State state = State::kToRelease;
    uint64_t serial = 0;
    const Address* claim = nullptr;  // tells the game's copies from those of an earlier claim
    // Unless the state is kUnsent or kWaiting, these are for after the release.
    std::deque<Request> requests{};
    ClaimOptions options{};
    Revision loaded{};  // the object's revision as it was claimed
    Revision known{};   // the object has not changed after this
    bool exists = false;
  };

  // A commit, without its content.
  struct Sent {
    Uuid id;
    LeaseId lease;
    std::map<Address, bool> exists{};  // afterwards
  };

  void SetState(const Address& target, State state);
  void Released(const Address& target);
  void Fail(const Address& target, const absl::Status& why);
  void Lose(const Address& target, std::string_view why);
  std::vector<Address> First(State state, size_t most);
  // Null unless the game has been given a claim of it.
  Entry* Granted(const Address& target);

  void WaitAgain();
  void StartOver();
  absl::Status TakeBack(const std::stop_token& stop);
  void NoteApplied(const Sent& commit, Revision revision);
  void SendClaims();
  void Arrive(StoredObject object, Revision revision);
  absl::Status SendReleases();
  absl::StatusOr<Revision> Attempt(CommitRequest request);

  RecordStore& store_;
  LeaseRequest request_;
  std::stop_token closing_;
  Hooks hooks_;

  LeaseId lease_{};
  std::atomic<LeaseId> ready_lease_{};
  uint64_t sequence_ = 0;
  uint64_t serial_ = 0;
  std::map<Address, Entry> entries_;
  std::map<State, std::set<Address>> by_state_;
  std::deque<Address> unsent_;            // in the order of asking; some have another state by now
  std::optional<Sent> unanswered_;        // the last commit that got no answer
  std::vector<Address> lost_to_release_;  // storage may have granted these again
};

}  // namespace worldkeep
