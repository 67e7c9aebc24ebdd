#include "storage/maintenance/fork_review.h"

#include <map>
#include <ranges>

#include "storage/state/pins.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {
namespace {

class ForkReader {
 public:
  explicit ForkReader(const UniverseState& now) : now_(now), then_(now) { then_.past = true; }

  // Whether the fork can read what was written under that key at that revision. In doubt it can.
  bool Reads(const Owner& fork, std::string_view stored_key, uint64_t written) {
    const std::string_view object = ObjectOfKey(stored_key);
    if (object.empty() || written == 0) return true;
    if (fork.id != asked_ || object.substr(kOwnerEnd) != listing_key_ || object[0] != kind_) {
      asked_ = fork.id;
      kind_ = object[0];
      listing_key_ = object.substr(kOwnerEnd);
      ++lookups_;
      const std::optional<uint64_t> oldest = OldestOf(fork);
      then_.universe.revision.number = oldest.value_or(0);
      head_ = oldest ? then_.ReadHead(fork, static_cast<ObjectKind>(kind_), listing_key_)
                     : std::optional<Head>();
    }
    if (!head_.ok()) return true;
    const std::optional<Head>& head = *head_;
    if (!head) return false;
    if (stored_key.starts_with(kVersionSpace))
      stored_key = stored_key.substr(1, stored_key.size() - 1 - sizeof(uint64_t));
    if (stored_key.starts_with(kHeadSpace)) return head->revision == written;
    const auto record = head->records.find(RecordOfKey(stored_key));
    return record != head->records.end() && record->second == written;
  }

  size_t lookups() const { return lookups_; }

 private:
  static constexpr size_t kOwnerEnd = 1 + sizeof(OwnerId);  // in an object's key

  // The first revision at which it can be read, if there is any.
  std::optional<uint64_t> OldestOf(const Owner& fork) {
    const auto [known, added] = oldest_.try_emplace(fork.id);
    if (!added) return known->second;
    const UniverseEntry& universe = now_.universe;
    uint64_t oldest = fork.info.temporary
                          ? universe.revision.number
                          : std::max({fork.created, fork.floor, universe.trimmed_to});
    for (const auto& [id, pin] : now_.pins->all()) {
      if (!fork.info.temporary && pin.revision >= fork.created && !pin.blind.contains(fork.id))
        oldest = std::min(oldest, pin.revision);
    }
    if (fork.deleted == 0 || oldest < fork.deleted) known->second = oldest;
    return known->second;
  }

  const UniverseState& now_;
  UniverseState then_;
  std::map<OwnerId, std::optional<uint64_t>> oldest_;
  size_t lookups_ = 0;
  // The last lookup, since an object's records lie together.
  OwnerId asked_{};
  char kind_ = 0;
  std::string listing_key_;
  absl::StatusOr<std::optional<Head>> head_;
};

}  // namespace

ForkReview::ForkReview() : next_(RetentionKey(kHistory + 1, 0)), end_(RetentionKey(kPinBit, 0)) {}

ForkReview::ForkReview(OwnerId fork)
    : next_(RetentionKey(static_cast<uint64_t>(fork), 0)),
      end_(RetentionKey(static_cast<uint64_t>(fork) + 1, 0)) {}

absl::Status ForkReview::Step(Transaction& transaction) {
  constexpr size_t kEntriesAtOnce = 1000;
  constexpr size_t kLookupsAtOnce = 128;
  const UniverseState& now = transaction.base();
  std::vector<std::pair<std::string, std::string>> entries;
  const absl::Status scanned = now.snapshot->Scan(next_, end_, [&](auto key, auto value) {
    entries.emplace_back(key, value);
    return entries.size() < kEntriesAtOnce;
  });
  // What lies beyond damage stays.
  if (!absl::IsDataLoss(scanned)) WK_RETURN_IF_ERROR(scanned);
  ForkReader reader(now);
  for (const auto& [key, value] : entries) {
    if (reader.lookups() >= kLookupsAtOnce) return absl::OkStatus();
    next_ = key + '\0';
    const RetentionEntry place = ParseRetentionKey(key);
    const uint64_t written = Unseal(key, value).value_or(Envelope()).revision;
    const auto reads = [&](OwnerId fork) {
      return reader.Reads(*now.catalog->Find(fork), place.stored_key, written);
    };
    const auto retainer = static_cast<OwnerId>(place.retainer);
    if (now.catalog->Find(retainer) == nullptr || reads(retainer)) continue;
    std::optional<uint64_t> successor;
    const std::vector<OwnerId> others =
        now.catalog->ForksReading(OwnerOfStoredKey(place.stored_key), written, place.until);
    for (const OwnerId other : std::views::reverse(others)) {
      if (other == retainer || !reads(other)) continue;
      successor = static_cast<uint64_t>(other);
      break;
    }
    transaction.retention().AssignTo(successor, key, value);
  }
  if (entries.size() < kEntriesAtOnce) next_ = end_;
  return absl::OkStatus();
}

}  // namespace worldkeep
