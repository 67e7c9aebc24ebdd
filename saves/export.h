// What each game's export takes and gives.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "records/record_reader.h"

namespace worldkeep::saves {

struct ExportOptions {
  std::optional<std::string> world;  // the only world to write
  std::optional<std::string> as;     // the name to give it
  // Whose players to write. If none: the group that `world` came with, or the only one, or the
  // default.
  std::optional<std::string> group;
  std::function<void(uint64_t done, uint64_t total)> progress;
};

struct ExportReport {
  std::vector<std::string> worlds;
  std::string group;
  uint64_t columns = 0;
  uint64_t players = 0;
  uint64_t resources = 0;

  std::vector<std::string> notes;
  std::vector<std::string> left_out;  // each with its place and cause
  Revision revision;
};

}  // namespace worldkeep::saves
