// What WorldStorage::Upgrade takes and gives.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace worldkeep {

struct UpgradeOptions {
  std::string world{};  // empty: all worlds and all players
  bool dry_run = false;
  // Takes what games have claimed, and they lose what they have not saved of it. Otherwise that is
  // left out, and is upgraded when the game saves it.
  bool force = false;
  // On a thread of the storage.
  std::function<void(uint64_t done, uint64_t total)> progress{};
};

struct UpgradeReport {
  uint64_t objects = 0;  // columns and players
  uint64_t changed = 0;
  uint64_t left_out_count = 0;
  std::vector<std::string> left_out{};  // the first of those, each with its cause
  // For `worldkeep rollback --to`. Empty if nothing was changed.
  std::string snapshot{};
};

}  // namespace worldkeep
