#include "storage/commit/committer.h"

#include <future>

#include "storage/commit/overlay.h"
#include "util/fault_point.h"
#include "util/priority.h"
#include "util/working_memory.h"

namespace worldkeep {
namespace {

constexpr size_t kGroupBytes = size_t{4} << 20;  // a group takes no more once it has this much
constexpr std::chrono::milliseconds kLongTransaction(20);
constexpr std::chrono::seconds kLongestRest(1);

}  // namespace

absl::Status Committer::FlushPending() {
  if (!pending_) return absl::OkStatus();
  if (!pending_->batch.empty()) {
    ++syncs_;
    WK_RETURN_IF_ERROR(engine_.Write(pending_->batch));
  }
  pending_->next.snapshot = engine_.NewSnapshot();
  FaultPoint("publish", &pending_->changed);
  feed_.Publish(std::make_shared<const UniverseState>(std::move(pending_->next)),
                pending_->changed);
  pending_.reset();
  return absl::OkStatus();
}

Committer::Group Committer::BuildGroup(const std::vector<Writer*>& writers) {
  Group group{*feed_.state()};
  const auto overlay = std::make_shared<Overlay>(group.next.snapshot);
  group.next.snapshot = overlay;
  for (Writer* writer : writers) {
    if (overlay->bytes() >= kGroupBytes) break;
    Transaction transaction(group.next, Now());
    if (const absl::Status built = writer->build(transaction); !built.ok()) {
      writer->result = built;
      continue;
    }
    overlay->Add(transaction.Finish());
    std::ranges::copy(transaction.changed_columns(), std::back_inserter(group.changed));
    group.next = std::move(transaction.next());
    writer->result = group.next.universe.revision;
  }
  group.batch = overlay->Take();
  return group;
}

void Committer::WriteGroup(const std::vector<Writer*>& writers) {
  const StepObserver never_waits;
  absl::Status status = FlushPending();
  if (status.ok()) {
    Group group = BuildGroup(writers);
    // A hold changes the pins without a write.
    if (!group.batch.empty() || group.next.pins != feed_.state()->pins) pending_ = std::move(group);
    status = FlushPending();
  }
  if (status.ok()) return;
  for (Writer* writer : writers) writer->result = At("the commit may not have been stored", status);
}

absl::StatusOr<Revision> Committer::CommitByStandIn(Build build) {
  using Steady = std::chrono::steady_clock;
  const auto result = std::make_shared<std::promise<absl::StatusOr<Revision>>>();
  auto future = result->get_future();
  stand_in_.Execute([this, build, result] {
    const uint64_t own = arrivals_ + 1;
    const Steady::time_point start = Steady::now();
    result->set_value(Commit(build));
    // The caller goes on, and those that it has kept waiting get time to catch up.
    const Steady::duration excess = Steady::now() - start - kLongTransaction;
    if (arrivals_ != own)
      std::this_thread::sleep_for(std::min<Steady::duration>(4 * excess, kLongestRest));
  });
  return future.get();
}

absl::StatusOr<Revision> Committer::Commit(Build build) {
  if (HasLowPriority()) return CommitByStandIn(build);
  NotePrepared();
  ++arrivals_;
  Writer writer{build};
  MutexLock lock(mutex_);
  writers_.push_back(&writer);
  while (!writer.done && writers_.front() != &writer) writer.turn.Wait(lock);
  if (writer.done) return *writer.result;

  const std::vector<Writer*> writers(writers_.begin(), writers_.end());
  lock.Unlock();
  WriteGroup(writers);
  lock.Lock();
  while (!writers_.empty()) {
    Writer& first = *writers_.front();
    first.done = first.result.has_value();
    first.turn.NotifyOne();
    if (!first.done) break;
    writers_.pop_front();
  }
  return *writer.result;
}

}  // namespace worldkeep
