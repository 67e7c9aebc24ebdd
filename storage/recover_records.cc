// What is left of a damaged object, for a repair.
#include <algorithm>
#include <ranges>
#include <set>

#include "chunks/names.h"
#include "records/packing.h"
#include "storage/history/past.h"
#include "storage/history/timeline.h"
#include "storage/state/pins.h"
#include "storage/universe.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

absl::Status KeepIfWhole(RecordId id, const absl::StatusOr<std::string>& payload,
                         RecoverableRecords& recoverable) {
  if (!payload.ok() && !absl::IsDataLoss(payload.status())) return payload.status();
  if (payload.ok() && FromCapnp(*payload, VoxelPacker()).ok()) {
    recoverable.records.push_back({id, *payload});
  } else {
    recoverable.lost.push_back(id);
  }
  return absl::OkStatus();
}

// Goes back from each change of the object to the state before it, until one is whole.
absl::Status FindEarlier(const SharedState& now, const Owner& owner, const Address& address,
                         RecoverableRecords& recoverable) {
  const std::string head = HeadKey(ObjectKey(address, owner.id));
  std::set<uint64_t> changes;
  const absl::Status scanned = now->snapshot->Scan(
      VersionKey(head, 0), VersionKey(head, UINT64_MAX), [&](std::string_view key, auto) {
        changes.insert(ByteReader(key.substr(key.size() - sizeof(uint64_t))).Big<uint64_t>());
        return true;
      });
  if (!absl::IsDataLoss(scanned)) WK_RETURN_IF_ERROR(scanned);
  // A fork's first change replaced nothing of its own.
  if (!owner.bases.empty()) changes.insert(owner.created + 1);
  for (const uint64_t change : std::views::reverse(changes)) {
    uint64_t revision = change - 1;
    if (revision < now->universe.trimmed_to) {
      const std::optional<uint64_t> pin = now->pins->Seeing(owner.id, 0, change);
      if (!pin) break;
      revision = now->pins->all().at(*pin).revision;
    }
    const auto past = AsOf(now, {now->universe.revision.epoch, revision}, owner.id);
    const Owner* then = past.ok() ? (*past)->catalog->Find(owner.id) : nullptr;
    if (then == nullptr) continue;
    Address named = address;
    named.owner = then->info.name;
    StoredObject object = (*past)->Read(named);
    if (!object.Unpack().ok()) continue;
    recoverable.earlier = std::move(object.records);
    const uint64_t until =
        revision + 1 == change ? std::min(change, now->universe.revision.number) : revision;
    recoverable.earlier_until = ResolvePoint(*now, When(until), {}, {}).value_or(Point()).time;
    break;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<RecoverableRecords> Universe::RecoverRecords(const Address& address) const {
  const auto now = feed_.state();
  WK_RETURN_IF_ERROR(CheckAddress(address));
  WK_ASSIGN_OR_RETURN(const Owner* owner, now->FindOwner(address.in_world(), address.owner));
  RecoverableRecords recoverable;
  if (owner == nullptr) return recoverable;
  const std::string key = ListingKey(address);
  const auto head = now->ReadHead(*owner, address.kind, key);
  if (head.ok()) {
    if (!*head || (*head)->deleted) return recoverable;
    recoverable.revision = {now->universe.revision.epoch,
                            std::max((*head)->revision, owner->since)};
    if (!(*head)->layout.empty())
      WK_RETURN_IF_ERROR(KeepIfWhole({RecordKind::kLayout}, (*head)->layout, recoverable));
    for (const auto& [id, revision] : (*head)->records)
      WK_RETURN_IF_ERROR(
          KeepIfWhole(id, now->ReadRecord(*owner, address.kind, key, id, revision), recoverable));
  } else {
    if (!absl::IsDataLoss(head.status())) return head.status();
    const std::string prefix = std::string(kRecordSpace) + ObjectKey(address, owner->id);
    const absl::Status scanned = now->snapshot->Scan(
        prefix, KeyAfter(prefix), [&](std::string_view stored, std::string_view value) {
          const absl::StatusOr<Envelope> record = Unseal(stored, std::string(value));
          KeepIfWhole(RecordOfKey(stored),
                      record.ok() ? absl::StatusOr<std::string>(record->content) : record.status(),
                      recoverable)
              .IgnoreError();
          return true;
        });
    if (!absl::IsDataLoss(scanned)) WK_RETURN_IF_ERROR(scanned);
  }
  WK_RETURN_IF_ERROR(FindEarlier(now, *owner, address, recoverable));
  return recoverable;
}

}  // namespace worldkeep
