#include "storage/transfer.h"

#include <xxhash.h>

#include "storage/format/entries.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kCopiedBytesAtOnce = size_t{2} << 20;
constexpr size_t kCopiedKeysAtOnce = 2000;

// All that is copied as it is.
absl::Status ForEachCopiedKey(
    const EngineSnapshot& snapshot,
    absl::FunctionRef<absl::Status(std::string_view, std::string_view)> visit) {
  absl::Status status;
  for (char letter = 'A'; letter <= 'Z' && status.ok(); ++letter) {
    const std::string space(1, letter);
    if (space == kUniverseKey || space == kLeaseSpace || space == kClaimSpace) continue;
    WK_RETURN_IF_ERROR(snapshot.Scan(space, KeyAfter(space), [&](auto key, auto value) {
      return (status = visit(key, value)).ok();
    }));
  }
  return status;
}

struct Tally {
  uint64_t keys = 0;
  uint64_t bytes = 0;
  uint64_t hash = 0;

  void Add(std::string_view key, std::string_view value) {
    ++keys;
    bytes += key.size() + value.size();
    for (const std::string_view each : {key, value})
      hash = XXH3_64bits_withSeed(each.data(), each.size(), hash);
  }
  friend bool operator==(const Tally&, const Tally&) = default;
};

// A batch at a time, since a snapshot that is behind may not last.
absl::Status RemoveCopiedKeys(Engine& engine) {
  while (true) {
    Batch batch;
    const absl::Status status = ForEachCopiedKey(*engine.NewSnapshot(), [&](auto key, auto) {
      batch.push_back({std::string(key), std::nullopt});
      return batch.size() < kCopiedKeysAtOnce ? absl::OkStatus() : absl::CancelledError();
    });
    if (!absl::IsCancelled(status)) WK_RETURN_IF_ERROR(status);
    if (batch.empty()) return absl::OkStatus();
    WK_RETURN_IF_ERROR(engine.Write(batch));
  }
}

}  // namespace

absl::StatusOr<Occupancy> OccupancyOf(const EngineSnapshot& snapshot) {
  WK_ASSIGN_OR_RETURN(const auto mark, snapshot.Get(kCopyingKey));
  if (mark) return Occupancy::kUnfinishedCopy;
  WK_ASSIGN_OR_RETURN(const auto entry, snapshot.Get(kUniverseKey));
  if (entry) return Occupancy::kUniverse;
  // One that has lost its entry must not be started afresh.
  const absl::Status any =
      ForEachCopiedKey(snapshot, [](auto, auto) { return absl::CancelledError(); });
  if (absl::IsCancelled(any)) return Occupancy::kUniverse;
  WK_RETURN_IF_ERROR(any);
  return Occupancy::kEmpty;
}

absl::StatusOr<TransferReport> Transfer(Engine& from, Engine& to) {
  const std::unique_ptr<const EngineSnapshot> source = from.NewSnapshot();
  WK_ASSIGN_OR_RETURN(const std::optional<Envelope> sealed, GetSealed(*source, kUniverseKey));
  if (!sealed) return FailedPrecondition("the source holds no whole universe");
  WK_ASSIGN_OR_RETURN(UniverseEntry universe, UniverseEntry::Decode(*sealed));
  WK_ASSIGN_OR_RETURN(const Occupancy occupancy, OccupancyOf(*to.NewSnapshot()));
  if (occupancy == Occupancy::kUniverse) return Exists("the destination holds a universe already");
  WK_RETURN_IF_ERROR(to.Write({Seal(std::string(kCopyingKey), 0, "")}));
  WK_RETURN_IF_ERROR(RemoveCopiedKeys(to));

  Tally sent;
  Batch batch;  // of a size that suits any engine
  size_t bytes = 0;
  uint64_t damaged = 0;
  const absl::Status copied = ForEachCopiedKey(*source, [&](auto key, auto value) {
    sent.Add(key, value);
    if (key.find_first_of(kObjectSpaces) == 0 && !Unseal(key, std::string(value)).ok()) ++damaged;
    batch.push_back({std::string(key), std::string(value)});
    bytes += value.size();
    if (bytes < kCopiedBytesAtOnce && batch.size() < kCopiedKeysAtOnce) return absl::OkStatus();
    bytes = 0;
    return to.Write(std::exchange(batch, {}));
  });
  // Only a repair can tell what a damaged file held, and a copy without that would pass for whole.
  if (absl::IsDataLoss(copied)) {
    return DataLoss(
        "{}. Run `worldkeep repair` on the source, which keeps all that can be read, and then this "
        "again",
        MessageOf(copied));
  }
  WK_RETURN_IF_ERROR(copied);
  WK_RETURN_IF_ERROR(to.Write(batch));

  Tally found;
  WK_RETURN_IF_ERROR(ForEachCopiedKey(*to.NewSnapshot(), [&](auto key, auto value) {
    found.Add(key, value);
    return absl::OkStatus();
  }));
  if (found != sent) {
    return DataLoss("the copy differs from the source, with {} keys and {} bytes for {} and {}",
                    found.keys, found.bytes, sent.keys, sent.bytes);
  }
  universe.revision.epoch = NewEpoch();
  WK_RETURN_IF_ERROR(to.Write({universe.Encode(), {std::string(kCopyingKey), std::nullopt}}));
  return TransferReport{universe.revision.number, sent.keys, sent.bytes, damaged};
}

}  // namespace worldkeep
