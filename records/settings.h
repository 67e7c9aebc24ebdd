// What a universe has beside its objects and definitions, and a backup carries along.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "records/history_calls.h"
#include "records/token_info.h"

namespace worldkeep {

struct Settings {
  // Unlike the epoch, it stays through a restore, a transfer and a salvage.
  uint64_t universe = 0;
  HistoryLimits limits{};
  std::map<std::string, TokenInfo> tokens{};  // by the SHA-256 of the secret, in hexadecimal
  std::vector<uint64_t> repositories{};       // a hash of each path that it was backed up to
  bool restoring = false;                     // a restore has begun to fill it, and has not ended
};

}  // namespace worldkeep
