// Stands between a program and the C library's calls that change files, so it lies under RocksDB
// and under our own code alike. Link it in, or preload it.
#pragma once

#include <functional>

#include "tests/disk/operation.h"

namespace worldkeep::disk {

struct Hooks {
  // Returns an errno with which to fail, or 0. A write that fails leaves half of its bytes.
  std::function<int(const Operation&)> before{};
  std::function<void(Operation)> after{};
};

// From now on the hooks get, one at a time, every operation in the folder `root` and none beside.
// Syncs there go no further. An empty root ends the watch.
void Watch(const std::string& root, Hooks hooks = {});

}  // namespace worldkeep::disk
