// The calls of a Universe that maintain it, and the threads that do so in the background.
#include "records/packing.h"
#include "storage/commit/name_index.h"
#include "storage/maintenance/repair_copy.h"
#include "storage/state/object_cache.h"
#include "storage/universe.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/priority.h"
#include "util/text.h"
#include "util/thread_pool.h"
#include "util/working_memory.h"

namespace worldkeep {
namespace {

constexpr size_t kRepackedAtOnce = size_t{1} << 20;

struct Item {
  std::string key;
  std::string value;
  absl::StatusOr<std::optional<Mutation>> dense = std::nullopt;
};

absl::StatusOr<std::optional<Mutation>> Repack(const Item& item) {
  const absl::StatusOr<Envelope> envelope = Unseal(item.key, item.value);
  const auto payload = envelope.ok() ? RepackDense(envelope->content) : envelope.status();
  if (absl::IsInternal(payload.status())) return payload.status();
  if (!payload.ok() || !*payload) return std::nullopt;
  return Seal(item.key, envelope->revision, **payload);
}

absl::Status Replace(Transaction& transaction, std::vector<Item>& items) {
  for (Item& item : items) {
    WK_ASSIGN_OR_RETURN(std::optional<Mutation> dense, std::move(item.dense));
    if (!dense) continue;
    WK_ASSIGN_OR_RETURN(const auto stored, transaction.base().snapshot->Get(item.key));
    if (stored == item.value) transaction.unversioned().push_back(*std::move(dense));
  }
  return absl::OkStatus();
}

// Of the records whose keys start with `prefix`. Each keeps its revision, and history hears
// nothing. It leaves those that are damaged or written meanwhile, and stops once `cancelled`.
absl::Status RepackRecords(ChangeFeed& feed, Committer& committer, const std::string& prefix,
                           const std::function<bool()>& cancelled) {
  for (std::string next = prefix; !cancelled();) {
    std::vector<Item> items;
    size_t bytes = 0;
    const SharedState now = feed.state();
    WK_RETURN_IF_ERROR(now->snapshot->Scan(
        next, KeyAfter(prefix), [&](std::string_view key, std::string_view value) {
          items.push_back({std::string(key), std::string(value)});
          return (bytes += value.size()) < kRepackedAtOnce;
        }));
    if (items.empty()) return absl::OkStatus();
    next = items.back().key + '\0';
    // The calling thread is the service's, and keeps its priority.
    std::jthread([&items] {
      LowerThreadPriority();
      ParallelFor(items.size(), [&items](size_t i) { items[i].dense = Repack(items[i]); });
    }).join();
    WK_RETURN_IF_ERROR(
        committer.Run([&items](Transaction& transaction) { return Replace(transaction, items); }));
  }
  return absl::CancelledError("the repacking was stopped");
}

// Calls `work` after each pause, and at once while it returns true. Each new failure is logged.
std::jthread Repeat(std::chrono::milliseconds pause, EventSink log,
                    std::function<absl::StatusOr<bool>()> work) {
  return std::jthread(
      [pause, log = std::move(log), work = std::move(work)](const std::stop_token& stop) {
        absl::Status last;
        for (WaitOrStop(pause, stop); !stop.stop_requested();) {
          const absl::StatusOr<bool> more = work();
          if (!more.ok() && std::exchange(last, more.status()) != more.status()) {
            log({{"event", "housekeeping_failed"}, {"message", Printable(MessageOf(last))}});
          }
          if (!more.value_or(false)) WaitOrStop(pause, stop);
        }
      });
}

}  // namespace

void Universe::StartBackgroundTasks() {
  // Each round counts as this long, however late it is: a slow service expires leases late.
  static constexpr std::chrono::milliseconds kRound(50);
  expiry_thread_ = Repeat(kRound, log_, [this]() -> absl::StatusOr<bool> {
    WK_RETURN_IF_ERROR(Expire(kRound));
    return false;
  });
  collector_thread_ = Repeat(std::chrono::seconds(1), log_,
                             [this] { return may_collect_ ? CollectGarbage() : false; });
}

// Collects a little more garbage, for the sake of programs that end before anything else would.
Universe::~Universe() {
  if (!expiry_thread_.joinable()) return;
  expiry_thread_ = {};
  collector_thread_ = {};
  const auto until = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (may_collect_ && CollectGarbage().value_or(false) &&
         std::chrono::steady_clock::now() < until)
    continue;
}

absl::StatusOr<bool> Universe::CollectGarbage() {
  bool more = false;
  absl::Status status;
  // Each has a transaction of its own, so that damage stops only the one that meets it.
  for (const GarbageCollector::Task task :
       {&GarbageCollector::Thin, &GarbageCollector::Trim, &GarbageCollector::Forget,
        &GarbageCollector::EndEmptyGroups, &GarbageCollector::CollectDeletedWorlds,
        &GarbageCollector::Release, &GarbageCollector::Review, &GarbageCollector::IndexNames}) {
    status.Update(committer_.Run([&](Transaction& transaction) -> absl::Status {
      WK_ASSIGN_OR_RETURN(const bool goes_on, (collector_.*task)(transaction));
      more = more || goes_on;
      return absl::OkStatus();
    }));
    if (!status.ok() && !absl::IsDataLoss(status)) break;
  }
  if (more && absl::IsDataLoss(status)) return true;
  WK_RETURN_IF_ERROR(At("trimming history", status));
  return more;
}

absl::Status Universe::Compact(std::optional<OwnerId> world) {
  if (!world) return Reclaim(nullptr);
  const auto now = feed_.state();
  const Owner* found = now->catalog->Find(*world);
  const Owner gone{*world};
  return Reclaim(found != nullptr ? found : &gone);
}

absl::Status Universe::Reclaim(const Owner* world) {
  for (bool more = true; more;) {
    WK_ASSIGN_OR_RETURN(more, CollectGarbage());
  }
  std::vector<ForkReview> reviews(1);
  if (world != nullptr) {
    // Its forks now retain what it has released. If it is gone, other forks of its ancestors
    // retain what it did.
    const auto now = feed_.state();
    const bool stays = now->catalog->Find(world->id) != nullptr;
    const OwnerId source = stays || world->bases.empty() ? world->id : world->bases.back().owner;
    reviews = {ForkReview(world->id)};
    for (const OwnerId fork : now->catalog->ForksReading(source, 0, UINT64_MAX))
      reviews.emplace_back(fork);
  }
  for (ForkReview& review : reviews) {
    while (!review.done()) {
      WK_RETURN_IF_ERROR(
          committer_.Run([&](Transaction& transaction) { return review.Step(transaction); }));
    }
  }
  if (world == nullptr) return engine_->Compact("");
  std::vector<OwnerId> layers = {world->id};
  for (const Layer& base : world->bases) layers.push_back(base.owner);
  for (const OwnerId layer : layers) {
    for (const std::string& prefix : PrefixesOfWorld(layer)) {
      WK_RETURN_IF_ERROR(engine_->Compact(prefix));
      WK_RETURN_IF_ERROR(engine_->Compact(std::string(kVersionSpace) + prefix));
    }
  }
  return absl::OkStatus();
}

absl::Status Universe::Repack(std::optional<OwnerId> world,
                              const std::function<bool()>& cancelled) {
  absl::Status status = RepackRecords(
      feed_, committer_,
      std::string(kRecordSpace) + (world ? ObjectPrefix(ObjectKind::kColumn, *world) : ""),
      cancelled);
  feed_.state()->cache->Clear();
  return status;
}

absl::StatusOr<RebuildReport> Universe::RebuildFiles() {
  const StepObserver never_waits;  // commits wait for it
  RebuildReport report;
  bool lost_names = false;
  WK_ASSIGN_OR_RETURN(report.kept, engine_->Rebuild([&](const EngineSnapshot& copy,
                                                        const std::vector<KeyRange>& lost) {
    report.lost_history = Touches(lost, kVersionSpace) || Touches(lost, kJournalSpace);
    lost_names = Touches(lost, kNameSpace) || Touches(lost, kVersionSpace);
    return RepairCopy(*feed_.state(), copy, lost);
  }));
  // Any write moves the readers to the new files.
  WK_RETURN_IF_ERROR(committer_.Run([&](Transaction& transaction) {
    if (lost_names) {
      DistrustNames(transaction);
      collector_ = {};
    }
    transaction.unversioned().push_back(transaction.base().universe.Encode());
    return absl::OkStatus();
  }));
  feed_.state()->cache->Clear();
  return report;
}

}  // namespace worldkeep
