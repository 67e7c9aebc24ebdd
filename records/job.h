// A change that can be many commits, and how far it has come. proto/jobs.proto says more.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "records/history_calls.h"

namespace worldkeep {

// These numbers are stored, and are those of the API.
enum class JobKind : uint8_t {
  kImport = 1,
  kRollback,
  kRestore,
  kPrune,
  kMigrate,
  kUpgrade,
  kCopy
};
enum class JobState : uint8_t { kUnfinished = 1, kDone, kCancelled };

inline constexpr std::array<std::string_view, 8> kJobKindNames = {
    "job", "import", "rollback", "restore", "prune", "migrate", "upgrade", "copy"};

inline std::string NameOf(JobKind kind) {
  return std::string(kJobKindNames[kind <= JobKind::kCopy ? static_cast<size_t>(kind) : 0]);
}

struct JobOrder {
  // The columns that have no block within `radius` of a block.
  struct Beyond {
    int32_t x = 0;
    int32_t z = 0;
    uint32_t radius = 0;

    friend bool operator==(const Beyond&, const Beyond&) = default;
  };

  JobKind kind = JobKind::kRollback;
  Scope scope{};
  bool force = false;
  Revision to{};  // of a rollback, and of a copy's source
  // A migration's plan. For a job that its caller runs, any text that identifies it.
  std::string plan{};
  // For a prune.
  std::optional<Beyond> beyond{};
  bool untouched = false;
  bool forget = false;
  // Also for a prune: patterns of the blocks that keep a column, and the blocks kept around it.
  std::vector<std::string> keep_blocks{};
  uint32_t margin = 0;
  std::optional<Box> box{};  // narrows a rollback, or is what a copy takes
  bool inventory = false;    // narrows the rollback of a player
  // Of a copy. The world is empty if its caller has the source.
  std::string from{};
  BlockPos offset{};

  // The others need files or code that only their caller has.
  bool runs_in_service() const {
    return kind == JobKind::kRollback || kind == JobKind::kPrune || kind == JobKind::kMigrate ||
           (kind == JobKind::kCopy && !from.empty());
  }

  friend bool operator==(const JobOrder&, const JobOrder&) = default;
};

// The keys of a report's counts that are of items have one of these before the item's id.
inline constexpr std::string_view kItemsBack = "items back: ";
inline constexpr std::string_view kItemsLost = "items lost: ";

// Its lists are cut off at a length that suits being stored with every commit.
struct JobReport {
  uint64_t seen = 0;  // objects, as are the next five
  uint64_t total = 0;
  uint64_t added = 0;
  uint64_t changed = 0;
  uint64_t removed = 0;
  uint64_t left_out_count = 0;
  Counts counts{};
  std::vector<std::string> samples{};  // the first changes
  std::vector<std::string> notes{};
  std::vector<std::string> left_out{};

  uint64_t changes() const { return added + changed + removed; }
  void AddChange(const Address& address, Effect effect, const Counts& more);
  void Note(const std::string& note);
  void LeaveOut(const std::string& what);
  // Whether it is within the limits that AddChange, Note and LeaveOut keep to.
  absl::Status Check() const;
};

// What goes with each commit of a job, so that no object is changed twice or passed over.
struct JobStep {
  Uuid job{};
  uint64_t run = 0;  // rises each time that the job is taken up, and fences the earlier runs
  std::optional<Address> done_to{};
  JobReport report{};
};

// What a finished import knows of the state that it leaves.
struct RestorePoint {
  uint64_t place = 0;    // a hash of the save's path
  bool partial = false;  // the save looked incomplete, so what it lacks is not known to be absent
  // Earlier points, rising. An object that was edited in worldkeep is read from the latest of them
  // that has the game's own version.
  std::vector<uint64_t> bases{};
  std::string name{};  // only if a backup brought it

  // Whether it differs from what the universe itself had then.
  bool is_view() const { return partial || !bases.empty(); }
};

struct Job {
  JobStep step{};
  JobOrder order{};
  std::string author{};
  std::vector<std::string> worlds{};  // these two are what it changes
  std::vector<std::string> groups{};
  LeaseId lease{};
  JobState state = JobState::kUnfinished;
  bool touched = false;  // it has changed something
  uint64_t before = 0;   // the revision before its first change
  uint64_t after = 0;    // that at its end
  // When it began; of a finished import, the date of its source.
  WallTime time{};
  RestorePoint point{};

  bool is_restore_point() const {
    return order.kind == JobKind::kImport && state == JobState::kDone;
  }
  Uuid id() const { return step.job; }
  // As it is shown to people.
  std::string short_id() const { return id().ToString().substr(0, 8); }
  std::string SnapshotName() const;
};

// To have the service run a job.
struct JobRequest {
  // If a job has this id already, the request is for that one.
  Uuid id{};
  std::optional<JobOrder> order{};  // none: only take that job up
  std::string author{};
  bool dry_run = false;
};

}  // namespace worldkeep
