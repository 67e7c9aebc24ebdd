#include "storage/maintenance/repack.h"

#include "records/packing.h"
#include "util/errors.h"
#include "util/priority.h"
#include "util/thread_pool.h"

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

}  // namespace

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

}  // namespace worldkeep
