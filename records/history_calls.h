// The arguments and answers of the calls about history and forks. proto/history.proto says more.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "records/lease_calls.h"
#include "records/scope.h"

namespace worldkeep {

// Now, a revision's number, a snapshot's name, a time or an age.
using When =
    std::variant<std::monostate, uint64_t, std::string, WallTime, std::chrono::microseconds>;

struct ResolveRequest {
  When when{};
  // What is to be read, since imports have a timeline for each world and group.
  Scope subject{};
  bool hold = false;
  ClientId party{};  // set by the service
};

struct Point {
  Revision revision;
  WallTime time{};
  uint64_t hold = 0;  // for Release
};

// How long a hold outlasts the last read as of its revision.
inline constexpr std::chrono::minutes kHoldTime{2};

struct SnapshotInfo {
  std::string name;
  uint64_t revision = 0;
  WallTime time{};
  std::string author{};
  bool expires = false;  // it is a job's or a restore point
  // These three are of a restore point: the worlds that were imported, whether it outlasts history
  // for now, and whether the save looked incomplete.
  std::vector<std::string> imported{};
  bool pinned = false;
  bool partial = false;
  // The only worlds that it keeps, beside the groups. None: all.
  std::optional<std::vector<std::string>> worlds{};
};

struct SnapshotRequest {
  std::string name;
  Revision as_of{};
  std::string author{};
  std::optional<std::vector<std::string>> worlds{};  // as in SnapshotInfo
  WallTime time{};                                   // zero: that of its revision
};

struct HistoryLimits {
  std::chrono::seconds age = std::chrono::days(7);
  uint64_t bytes = uint64_t{2} << 30;

  friend bool operator==(const HistoryLimits&, const HistoryLimits&) = default;
};

struct HistoryInfo {
  HistoryLimits limits;
  Point oldest;
  uint64_t bytes = 0;
  uint64_t pinned_bytes = 0;  // beyond those, for snapshots and forks
};

struct LogQuery {
  Scope scope{};
  std::string author{};  // a part of it
  uint64_t after = 0;    // these two are revisions
  uint64_t up_to = UINT64_MAX;
  uint32_t limit = UINT32_MAX;
};

// These numbers are stored, and are those of the API.
enum class Effect : uint8_t { kAdded = 1, kChanged = 2, kRemoved = 3 };

constexpr const char* NameOf(Effect effect) {
  return effect == Effect::kAdded ? "added" : effect == Effect::kRemoved ? "removed" : "changed";
}

// How many of each thing a change concerns, such as "blocks".
using Counts = std::map<std::string, uint64_t>;

struct LogEntry {
  struct Change {
    Address address;
    Effect effect = Effect::kChanged;
  };

  uint64_t revision = 0;
  WallTime time{};
  std::string author{};
  std::string event{};            // what was done to a world
  std::vector<Change> changes{};  // in the scope; only the first of very many
  uint32_t change_count = 0;
};

struct LogPage {
  std::vector<LogEntry> entries;  // newest first
  uint64_t next = 0;              // the `up_to` of the next page; 0 after the last
};

// How many of each item were gained, or lost if it is negative.
using ItemChanges = std::map<std::string, int64_t>;

struct BlameQuery {
  std::string world;
  BlockPos position;
  uint64_t up_to = 0;  // a revision; 0 for now
  uint32_t limit = 0;  // 0: as many as fit
};

// A state of a cell, and the change that led to it.
struct CellChange {
  uint64_t revision = 0;
  WallTime time{};
  std::string author{};
  std::string block{};  // empty if its column was absent, or could not be read
  std::string fluid{};
  std::string block_entity{};  // as JSON
  ItemChanges items{};
  std::string unread{};  // why it could not be read
  bool oldest = false;   // nothing is known of what it was before
};

struct BlamePage {
  std::vector<CellChange> changes;  // newest first
  uint64_t next = 0;                // the `up_to` of the next page; 0 after the last
};

struct RankQuery {
  Scope scope;
  std::string pattern;
  uint32_t limit = 100;
  Revision as_of{};
};

struct ItemHolder {
  Address address;
  std::string kind{};  // "player", "entity", "block entity" or "resource"
  std::string name{};
  std::optional<Uuid> uuid{};
  std::optional<BlockPos> position{};
  uint64_t quantity = 0;
};

struct Ranking {
  std::vector<ItemHolder> holders{};  // largest quantity first
  uint64_t holder_count = 0;
  Counts totals{};
  std::vector<std::string> unread{};  // only the first few
  uint64_t unread_count = 0;
};

struct ForkRequest {
  std::string from;
  std::string name;
  std::string author{};
  Revision as_of{};
  // With either of these the fork is temporary.
  LeaseId lease{};
  std::chrono::seconds lifetime{};

  bool temporary() const { return lease != LeaseId{} || lifetime.count() != 0; }
};

}  // namespace worldkeep
