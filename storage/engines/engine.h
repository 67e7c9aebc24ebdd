// The ordered key-value store under a universe. Threads may share an engine and its snapshots.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace worldkeep {

// A key's first byte says whether it is of an object, of the past, or of what is read on opening.
// An engine may keep the three apart, so no scan goes from one to another.
inline constexpr std::string_view kObjectSpaces = "HR";
inline constexpr std::string_view kPastSpaces = "JKQVX";

// The store at one point in time. Damage is DATA_LOSS, never absence. The engine must outlive it.
class EngineSnapshot {
 public:
  // Takes a key and its value, and returns whether to go on.
  using Visitor = absl::FunctionRef<bool(std::string_view, std::string_view)>;

  virtual ~EngineSnapshot() = default;

  virtual absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const = 0;

  // Visits the keys from `begin` up to, and without, `end`.
  virtual absl::Status Scan(std::string_view begin, std::string_view end, Visitor visit) const = 0;

  // Says which keys are about to be read. An engine whose reads cross a network asks for them.
  virtual void ReadAhead(absl::FunctionRef<std::vector<std::string>()> /*keys*/) const {}
};

struct Mutation {
  std::string key;
  std::optional<std::string> value;  // none removes the key
};

using Batch = std::vector<Mutation>;

// From `begin` up to, and without, `end`.
struct KeyRange {
  std::string begin;
  std::string end;
};

// What could not be read of an engine that does not open.
struct DamageReport {
  std::vector<KeyRange> lost{};  // keys may be missing there; those that are left are current
  bool unlisted = false;         // the list of its files is lost
  bool tables_lost = false;      // a table is lost too, so any key may be missing or outdated
  uint64_t writes_lost = 0;      // how many of the last writes are lost
  bool end_unknown = false;      // there may be more
  Batch dropped{};               // what can be read of the lost writes
};

class Engine {
 public:
  virtual ~Engine() = default;

  virtual std::unique_ptr<const EngineSnapshot> NewSnapshot() = 0;

  // Atomic, and durable on success. After a failure the batch may still turn up later. Once
  // the cause has passed, writes succeed again.
  virtual absl::Status Write(const Batch& batch) = 0;
  // Gives back the space of what has been removed or replaced among the keys that start so.
  virtual absl::Status Compact(std::string_view prefix) = 0;

  // Reads all that is stored, and names the files that are damaged.
  virtual absl::StatusOr<std::vector<std::string>> CheckFiles() = 0;
  // Takes a copy of all that can be read, and the key ranges in which keys may be lost, and returns
  // what to add to the copy.
  using Repair =
      absl::FunctionRef<absl::StatusOr<Batch>(const EngineSnapshot&, const std::vector<KeyRange>&)>;
  // Switches to such a copy, and returns where it has kept the damaged files. Writes wait
  // meanwhile, and earlier snapshots stay as they are. After a failure nothing has changed.
  virtual absl::StatusOr<std::vector<std::string>> Rebuild(Repair repair) = 0;
};

}  // namespace worldkeep
