#include "storage/history/journal.h"

#include <algorithm>

#include "util/errors.h"

namespace worldkeep {
namespace {

// What one page of the log may look at, and hold.
constexpr uint64_t kEntriesLookedAt = 20'000;
constexpr size_t kPageBytes = size_t{1} << 20;
constexpr size_t kChangesOfEntry = 1000;

absl::Status AtRevision(uint64_t revision, const absl::Status& status) {
  return At(fmt::format("the journal, revision {}", revision), status);
}

}  // namespace

absl::StatusOr<JournalEntry> ReadJournalEntry(const EngineSnapshot& snapshot, uint64_t revision) {
  const std::string key = JournalKey(revision);
  const auto value = snapshot.Get(key);
  absl::StatusOr<JournalEntry> entry = !value.ok() ? value.status()
                                       : *value    ? JournalEntry::Decode(key, **value)
                                                   : DataLoss("is missing");
  if (!entry.ok()) return AtRevision(revision, entry.status());
  return entry;
}

absl::Status ReadJournal(const UniverseState& state, uint64_t after,
                         absl::FunctionRef<bool(const JournalEntry&)> visit) {
  if (after < state.universe.trimmed_to) {
    return OutOfRange("revision {} is gone; the oldest that is left is {}", after,
                      state.universe.trimmed_to);
  }
  absl::Status status;
  bool going = true;
  status.Update(state.snapshot->Scan(
      JournalKey(after + 1), KeyAfter(kJournalSpace), [&](auto key, auto value) {
        const absl::StatusOr<JournalEntry> entry = JournalEntry::Decode(key, value);
        status = entry.status();
        if (!entry.ok() || entry->revision != after + 1) return false;
        ++after;
        return going = visit(*entry);
      }));
  if (going && after < state.universe.revision.number) status.Update(DataLoss("is missing"));
  return AtRevision(after + 1, status);
}

std::optional<Address> JournalFilter::AddressOf(const JournalEntry::Change& change) const {
  const Owner* owner = catalog_.Find(OwnerOfKey(change.object_key));
  if (owner == nullptr || owner->info.temporary) return std::nullopt;
  Address address = AddressOfKey(change.object_key);
  address.owner = owner->info.name;
  address.name = change.name;
  return scope_.Contains(address) ? std::optional(std::move(address)) : std::nullopt;
}

bool JournalFilter::ChangesAny(const JournalEntry& entry) const {
  return std::ranges::any_of(entry.changes,
                             [this](const auto& change) { return AddressOf(change).has_value(); });
}

bool JournalFilter::ChangesWorld(const JournalEntry& entry) const {
  return std::ranges::any_of(entry.owners, [this](OwnerId id) {
    const Owner* owner = catalog_.Find(id);
    if (owner == nullptr) return scope_.is_everything();
    return !owner->is_group && scope_.Contains(Address::World(owner->info.name));
  });
}

absl::StatusOr<LogPage> ReadLog(const UniverseState& state, const LogQuery& query) {
  WK_RETURN_IF_ERROR(query.scope.Check());
  const JournalFilter filter(state, query.scope);
  const uint64_t first = std::min(query.up_to, state.universe.revision.number);
  const uint64_t after = std::max(query.after, state.universe.trimmed_to);
  LogPage page;
  size_t bytes = 0;
  for (uint64_t revision = first; revision > after; --revision) {
    if (page.entries.size() == query.limit || first - revision == kEntriesLookedAt ||
        bytes > kPageBytes) {
      page.next = revision;
      break;
    }
    WK_ASSIGN_OR_RETURN(const JournalEntry entry, ReadJournalEntry(*state.snapshot, revision));
    if (entry.author.find(query.author) == std::string::npos) continue;
    LogEntry logged{revision, entry.time, entry.author, entry.event};
    for (const JournalEntry::Change& change : entry.changes) {
      std::optional<Address> address = filter.AddressOf(change);
      if (!address || ++logged.change_count > kChangesOfEntry) continue;
      bytes += sizeof(Address) + address->owner.size() + address->name.size();
      logged.changes.push_back({*std::move(address), change.effect});
    }
    if (logged.change_count == 0 && !filter.ChangesWorld(entry)) continue;
    bytes += sizeof(logged) + entry.author.size() + entry.event.size();
    page.entries.push_back(std::move(logged));
  }
  return page;
}

}  // namespace worldkeep
