// Draws a world from above.
#pragma once

#include <optional>
#include <string>

#include "cli/flags.h"
#include "cli/output/output.h"

namespace worldkeep::cli {

struct MapFlags : ReadFlags {
  std::string path{};
  bool yes = false;
  std::optional<std::string> overlay{};
  std::optional<When> since{};
  std::optional<int32_t> slice{};
  int size = 2048;
  std::optional<std::string> colours{};
  std::optional<JobOrder> prune{};  // for the overlay "prune", which only that command draws
};

absl::StatusOr<CommandResult> RunMap(const MapFlags& flags);

}  // namespace worldkeep::cli
