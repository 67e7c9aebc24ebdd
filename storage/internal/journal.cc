#include "worldkeep/storage/internal/journal.h"

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kTrimmedAtOnce = 2000;

absl::StatusOr<JournalEntry> Decode(std::string_view key, std::string_view value) {
  WK_ASSIGN_OR_RETURN(const Envelope envelope, Unseal(key, std::string(value)));
  return JournalEntry::Decode(envelope);
}

}  // namespace

absl::Status ReadJournal(const Moment& moment, uint64_t after,
                         absl::FunctionRef<bool(const JournalEntry&)> visit) {
  if (after < moment.universe.trimmed_to) {
    return OutOfRange("revision {} is gone; the oldest that is left is {}", after,
                      moment.universe.trimmed_to);
  }
  absl::Status status;
  bool going = true;
  status.Update(moment.snapshot->Scan(
      JournalKey(after + 1), KeyAfter(kJournalSpace), [&](auto key, auto value) {
        const absl::StatusOr<JournalEntry> entry = Decode(key, value);
        status = entry.status();
        if (!entry.ok() || entry->revision != after + 1) return false;
        ++after;
        return going = visit(*entry);
      }));
  if (going && after < moment.universe.revision.number) status.Update(Damaged("is missing"));
  return At(fmt::format("the journal, revision {}", after + 1), status);
}

absl::StatusOr<bool> TrimJournal(Transaction& transaction, const JournalLimits& limits,
                                 int64_t unix_micros) {
  UniverseEntry& universe = transaction.next().universe;
  size_t trimmed = 0;
  const auto trim = [&](std::string_view key, std::string_view value) {
    // A damaged entry has no age, and is of no use.
    const absl::StatusOr<JournalEntry> entry = Decode(key, value);
    if (entry.ok()) {
      const std::chrono::microseconds age(unix_micros - entry->unix_micros);
      if (age < limits.least_age || (age < limits.age && universe.journal_bytes <= limits.bytes))
        return false;
      if (entry->request_id != Uuid())
        transaction.aside().push_back({RequestKey(entry->request_id), std::nullopt});
    }
    transaction.aside().push_back({std::string(key), std::nullopt});
    universe.journal_bytes -= std::min<uint64_t>(universe.journal_bytes, value.size());
    universe.trimmed_to = RevisionOfKey(key);
    return ++trimmed < kTrimmedAtOnce;
  };
  WK_RETURN_IF_ERROR(transaction.base().snapshot->Scan(JournalKey(universe.trimmed_to + 1),
                                                       KeyAfter(kJournalSpace), trim));
  return trimmed == kTrimmedAtOnce;
}

}  // namespace worldkeep
