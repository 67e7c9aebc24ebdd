#include "storage/maintenance/repair_copy.h"

#include <algorithm>
#include <set>

#include "storage/format/job_entry.h"
#include "storage/state/job_table.h"
#include "storage/state/pins.h"
#include "storage/state/tokens.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {

bool Touches(const std::vector<KeyRange>& lost, std::string_view space) {
  return std::ranges::any_of(lost, [space](const KeyRange& range) {
    return range.begin < KeyAfter(space) && range.end > space;
  });
}

absl::Status MarkLostHeads(const Catalog& catalog, const EngineSnapshot& copy,
                           const std::vector<KeyRange>& lost, Batch& batch) {
  if (!Touches(lost, kHeadSpace)) return absl::OkStatus();

  std::set<std::string> heads;
  const auto note = [&](std::string_view object_key, bool has_head) {
    const std::string head = HeadKey(object_key);
    const bool in_gap = std::ranges::any_of(
        lost, [&head](const KeyRange& range) { return head >= range.begin && head < range.end; });
    if (in_gap && has_head) heads.insert(head);
    if (!has_head) heads.erase(head);
  };
  // The journal knows of those that have lost their records too, and of a fork's that have none.
  WK_RETURN_IF_ERROR(copy.Scan(
      kJournalSpace, KeyAfter(kJournalSpace), [&](std::string_view key, std::string_view value) {
        const JournalEntry entry = JournalEntry::Decode(key, value).value_or(JournalEntry());
        for (const auto& change : entry.changes) {
          const Owner* owner = catalog.Find(OwnerOfKey(change.object_key));
          note(change.object_key,
               change.effect != Effect::kRemoved || (owner != nullptr && !owner->bases.empty()));
        }
        return true;
      }));
  WK_RETURN_IF_ERROR(
      copy.Scan(kRecordSpace, KeyAfter(kRecordSpace), [&](std::string_view key, auto) {
        note(key.substr(kRecordSpace.size(), key.size() - kRecordSpace.size() - kRecordSuffixBytes),
             true);
        return true;
      }));
  for (const std::string& head : heads) {
    const Owner* owner = catalog.Find(OwnerOfStoredKey(head));
    WK_ASSIGN_OR_RETURN(const auto stored, copy.Get(head));
    if (owner != nullptr && owner->deleted == 0 && !stored) batch.push_back({head, "lost"});
  }
  return absl::OkStatus();
}

absl::StatusOr<Batch> RepairCopy(const UniverseState& now, const EngineSnapshot& copy,
                                 const std::vector<KeyRange>& lost) {
  // What was read on opening is whole in memory. A lost claim or definition only has to be made
  // again.
  Batch batch;
  const auto restore = [&](Mutation entry) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const auto stored, copy.Get(entry.key));
    if (!stored) batch.push_back(std::move(entry));
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(restore(now.universe.Encode()));
  for (const auto& [id, owner] : now.catalog->all()) WK_RETURN_IF_ERROR(restore(owner->Encode()));
  for (const auto& [id, pin] : now.pins->all()) {
    if (!pin.idle) WK_RETURN_IF_ERROR(restore(pin.Encode()));
  }
  for (const auto& [id, job] : now.jobs->jobs) {
    WK_ASSIGN_OR_RETURN(Mutation entry, EncodeJob(*job));
    WK_RETURN_IF_ERROR(restore(std::move(entry)));
  }
  for (Mutation& token : now.tokens->Encode()) WK_RETURN_IF_ERROR(restore(std::move(token)));
  // A claim whose lease is lost would keep the universe from opening.
  absl::Status status;
  status.Update(copy.Scan(kClaimSpace, KeyAfter(kClaimSpace), [&](std::string_view key, auto) {
    const auto lease = copy.Get(LeaseKey(LeaseOfKey(key)));
    if (lease.ok() && !*lease) batch.push_back({std::string(key), std::nullopt});
    status = lease.status();
    return status.ok();
  }));
  WK_RETURN_IF_ERROR(status);
  WK_RETURN_IF_ERROR(MarkLostHeads(*now.catalog, copy, lost, batch));
  return batch;
}

}  // namespace worldkeep
