#include "storage/format/entries.h"

#include <random>

#include "storage/format/entry_io.h"

namespace worldkeep {

uint64_t NewEpoch() {
  std::random_device random;
  return std::uniform_int_distribution<uint64_t>(1)(random);
}

Stopwatch Stopwatch::At(WallTime time) const {
  const auto now = floor<std::chrono::seconds>(time);
  if (seen == std::chrono::sys_seconds()) return {now, now};
  const auto gap = std::max(now - seen, std::chrono::seconds(0));
  return {start, now, elapsed + (gap > kLongestGap ? std::chrono::hours(1) : gap)};
}

Mutation UniverseEntry::Encode() const {
  return Build<records::Universe>(std::string(kUniverseKey), revision.number, [&](auto out) {
    out.setEpoch(revision.epoch);
    out.setLastOwnerId(last_owner_id);
    out.setTrimmedTo(trimmed_to);
    out.setTrimmedUnixMicros(UnixMicros(trimmed_time));
    out.setMaxHistorySeconds(limits.age.count());
    out.setMaxHistoryBytes(limits.bytes);
    out.setHistoryBytes(history_bytes);
    out.setPinnedBytes(pinned_bytes);
    out.setId(id);
    out.setRepositories(kj::arrayPtr(repositories.data(), repositories.size()));
    out.setRestoring(restoring);
    out.setElapsedSeconds(stopwatch.elapsed.count());
    out.setSeenUnixSeconds(stopwatch.seen.time_since_epoch().count());
    out.setStartUnixSeconds(stopwatch.start.time_since_epoch().count());
  });
}

absl::StatusOr<UniverseEntry> UniverseEntry::Decode(const Envelope& envelope) {
  return Parse<records::Universe, UniverseEntry>(envelope, [&](auto in, UniverseEntry& entry) {
    entry = {{in.getEpoch(), envelope.revision},
             in.getLastOwnerId(),
             in.getTrimmedTo(),
             WallTimeOf(in.getTrimmedUnixMicros()),
             {std::chrono::seconds(in.getMaxHistorySeconds()), in.getMaxHistoryBytes()},
             in.getHistoryBytes(),
             in.getPinnedBytes(),
             in.getId() != 0 ? in.getId() : in.getEpoch()};
    for (const uint64_t place : in.getRepositories()) entry.repositories.push_back(place);
    entry.restoring = in.getRestoring();
    using std::chrono::seconds, std::chrono::sys_seconds;
    entry.stopwatch = {sys_seconds(seconds(in.getStartUnixSeconds())),
                       sys_seconds(seconds(in.getSeenUnixSeconds())),
                       seconds(in.getElapsedSeconds())};
  });
}

Mutation Head::Encode(std::string_view object_key) const {
  return Build<records::Head>(HeadKey(object_key), revision, [&](auto out) {
    auto list = out.initRecords(records.size());
    uint32_t next = 0;
    for (const auto& [id, written] : records) {
      auto entry = list[next++];
      entry.setKind(static_cast<uint8_t>(id.kind));
      entry.setSection(id.section);
      entry.setPart(id.part);
      entry.setAge(revision - written);
    }
    out.setLayout(ToData(layout));
    if (!layout.empty()) out.setLayoutAge(revision - layout_revision);
    out.setName(name);
    out.setEdited(edited);
    out.setDeleted(deleted);
    out.setReadability(static_cast<uint8_t>(readability));
    out.setDeliveryAge(delivery_age);
    if (imported) {
      out.setImportSave(imported->save);
      out.setImportContent(imported->content);
    }
  });
}

absl::StatusOr<Head> Head::Decode(const Envelope& envelope) {
  return Parse<records::Head, Head>(envelope, [&](auto in, Head& head) {
    head.revision = envelope.revision;
    for (const auto entry : in.getRecords()) {
      const RecordId id{RecordKind{entry.getKind()}, entry.getSection(), entry.getPart()};
      head.records[id] = envelope.revision - entry.getAge();
    }
    head.layout = FromData(in.getLayout());
    head.layout_revision = envelope.revision - in.getLayoutAge();
    head.name = ToString(in.getName());
    head.edited = in.getEdited();
    head.deleted = in.getDeleted();
    head.readability = Readability{in.getReadability()};
    head.delivery_age = in.getDeliveryAge();
    if (in.getImportSave() != 0) head.imported = {in.getImportSave(), in.getImportContent()};
  });
}

Mutation JournalEntry::Encode() const {
  return Build<records::JournalEntry>(JournalKey(revision), revision, [&](auto out) {
    out.setUnixMicros(UnixMicros(time));
    out.setElapsedSeconds(elapsed.count());
    if (!event.empty()) out.setEvent(event);
    out.setAuthor(author);
    if (request_id != Uuid()) out.setRequestId(ToData(request_id.ToBytes()));
    auto list = out.initChanges(changes.size());
    for (size_t i = 0; i < changes.size(); ++i) {
      list[i].setObjectKey(ToData(changes[i].object_key));
      list[i].setRecordKeys(ToData(changes[i].record_suffixes));
      list[i].setEffect(static_cast<uint8_t>(changes[i].effect));
      if (!changes[i].name.empty()) list[i].setName(changes[i].name);
    }
    auto ids = out.initOwnerIds(owners.size());
    for (size_t i = 0; i < owners.size(); ++i) ids.set(i, static_cast<uint32_t>(owners[i]));
  });
}

absl::StatusOr<JournalEntry> JournalEntry::Decode(std::string_view key, std::string_view value) {
  WK_ASSIGN_OR_RETURN(const Envelope envelope, Unseal(key, std::string(value)));
  return Parse<records::JournalEntry, JournalEntry>(envelope, [&](auto in, JournalEntry& entry) {
    entry.revision = envelope.revision;
    entry.bytes = value.size();
    entry.time = WallTimeOf(in.getUnixMicros());
    entry.elapsed = std::chrono::seconds(in.getElapsedSeconds());
    entry.event = ToString(in.getEvent());
    entry.author = ToString(in.getAuthor());
    entry.request_id = ToUuid(in.getRequestId());
    for (const auto change : in.getChanges()) {
      entry.changes.push_back({std::string(FromData(change.getObjectKey())),
                               std::string(FromData(change.getRecordKeys())),
                               Effect{change.getEffect()}, ToString(change.getName())});
    }
    for (const uint32_t id : in.getOwnerIds()) entry.owners.push_back(OwnerId{id});
  });
}

}  // namespace worldkeep
