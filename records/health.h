// How a universe is doing, and how the imports and backups that run beside it have gone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "util/wall_time.h"

namespace worldkeep {

// Of the last run for one save or repository.
struct Outcome {
  // These numbers are stored, and are those of the API.
  enum class Task : uint8_t { kImport = 1, kBackup = 2 };

  Task task = Task::kImport;
  std::string place;
  std::string failure{};   // empty if it ran to its end
  std::string left_out{};  // the first thing that it left out
  // Storage sets these two. The second is zero if no run has ever ended without a failure.
  WallTime time{};
  WallTime succeeded{};

  // Takes a path of this process.
  static Outcome Of(Task task, const std::string& place, const absl::Status& status,
                    const std::vector<std::string>& left_out = {});
};

struct Health {
  uint64_t stored_bytes = 0;        // 0 if the engine does not say
  std::vector<Outcome> outcomes{};  // newest first
};

}  // namespace worldkeep
