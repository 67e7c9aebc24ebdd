// A WorldStorage over a running worldkeep service.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

struct ConnectOptions {
  // Names this program in the journal.
  std::string author;
  // The deadline of each call. A load of many objects has none, since its pace is the caller's; it
  // fails if the service stops answering pings.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
};

// `address` is HOST:PORT. Blocks until the service has answered once, or fails with UNAVAILABLE.
absl::StatusOr<std::unique_ptr<WorldStorage>> Connect(const std::string& address,
                                                      const Schema& schema,
                                                      const ConnectOptions& options = {});

}  // namespace worldkeep
