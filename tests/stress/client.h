// A game server, as a process of its own. It commits, claims, loads and watches until it is killed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/status.h"

namespace worldkeep::stress {

// `number` is its own among all that a run has.
absl::Status RunClient(const std::string& address, int64_t number, uint64_t seed,
                       const std::filesystem::path& log);

}  // namespace worldkeep::stress
