// The jobs that are unfinished, those whose changes are still in history, and restore points.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "records/job.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

// Threads may share one that does not change.
struct JobTable {
  static absl::StatusOr<JobTable> Load(const EngineSnapshot& snapshot);

  bool NeedsPin(uint64_t pin) const;

  void Put(const Job& job);
  void Erase(Uuid id);

  // Only Put and Erase change these.
  std::map<Uuid, std::shared_ptr<const Job>> jobs;
  std::vector<const Job*> points;  // the finished imports, in order
};

// A job pins the revision before it, and that which it rolls back to.
uint64_t BeforePin(const Job& job);
uint64_t SourcePin(const Job& job);

bool Concerns(const Job& job, bool in_world, const std::string& owner);
// Whether the revision has some of its changes and not all.
bool IsAmid(const Job& job, uint64_t revision);
// Null if there is none.
const Job* UnfinishedJobOf(const UniverseState& state, const std::string& world);
absl::Status InTheWay(const Job& job);

}  // namespace worldkeep
