// A universe in a MongoDB cluster. Callers also get NodeRole, Campaign and WithoutCredentials here.
#pragma once

#include "storage/engines/mongodb_engine.h"
#include "storage/universe.h"

namespace worldkeep {

struct ClusterOptions {
  std::string address;
  bool create = false;  // without it, a database that holds no universe is NOT_FOUND
  size_t cache_bytes = size_t{128} << 20;
  std::chrono::milliseconds lease = std::chrono::seconds(10);
};

absl::StatusOr<Campaign> JoinCluster(const ClusterOptions& options);

// For a program that does not stand by: waits out a leader that has died, and refuses a live one.
absl::StatusOr<NodeRole> TakeCluster(const ClusterOptions& options);

// Takes the engine of a node that leads.
absl::StatusOr<std::shared_ptr<Universe>> OpenCluster(std::unique_ptr<Engine> engine,
                                                      const ClusterOptions& cluster,
                                                      UniverseOptions options = {});

}  // namespace worldkeep
