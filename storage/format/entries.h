// The values that storage keeps beside payloads, to and from proto/storage.capnp. Decoding fails
// with DATA_LOSS.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "records/record_store.h"
#include "storage/format/envelope.h"
#include "storage/format/keys.h"

namespace worldkeep {

// Random, and never 0.
uint64_t NewEpoch();

// The time by which history ages. It follows the clock, but never back, and of a long gap between
// two readings it counts little: that may be a wrong clock, which must not make history old.
struct Stopwatch {
  static constexpr std::chrono::seconds kLongestGap = std::chrono::hours(25);  // a nightly job's

  std::chrono::sys_seconds start{};
  std::chrono::sys_seconds seen{};  // zero before the first reading
  std::chrono::seconds elapsed{1};

  Stopwatch At(WallTime time) const;

  friend bool operator==(const Stopwatch&, const Stopwatch&) = default;
};

struct UniverseEntry {
  Revision revision;
  uint32_t last_owner_id = 0;
  uint64_t trimmed_to = 0;
  WallTime trimmed_time{};
  HistoryLimits limits{};
  uint64_t history_bytes = 0;  // of the journal, and the versions that history keeps
  uint64_t pinned_bytes = 0;
  // These three are as in Settings.
  uint64_t id = 0;
  std::vector<uint64_t> repositories{};
  bool restoring = false;
  Stopwatch stopwatch{};

  friend bool operator==(const UniverseEntry&, const UniverseEntry&) = default;

  Mutation Encode() const;
  static absl::StatusOr<UniverseEntry> Decode(const Envelope& envelope);
};

struct Head {
  uint64_t revision = 0;
  std::map<RecordId, uint64_t> records;  // with the revision of each; without the layout
  std::string layout;
  uint64_t layout_revision = 0;
  std::string name;
  bool edited = false;
  bool deleted = false;
  std::optional<ImportMark> imported;
  Readability readability = Readability::kUnknown;
  uint64_t delivery_age = 0;  // for how many revisions only deliveries have changed it

  bool never_read() const {
    return deleted && imported && imported->content == ImportMark::kUnreadable;
  }

  Mutation Encode(std::string_view object_key) const;
  static absl::StatusOr<Head> Decode(const Envelope& envelope);
};

struct JournalEntry {
  struct Change {
    std::string object_key;
    std::string record_suffixes;
    Effect effect = Effect::kChanged;
    std::string name{};
  };

  uint64_t revision = 0;
  WallTime time{};
  std::string author;
  Uuid request_id;
  std::vector<Change> changes;
  std::vector<OwnerId> owners;
  std::string event;
  std::chrono::seconds elapsed{};  // by the stopwatch; zero in format 1
  uint64_t bytes = 0;              // as it is stored

  Mutation Encode() const;
  static absl::StatusOr<JournalEntry> Decode(std::string_view key, std::string_view value);
};

}  // namespace worldkeep
