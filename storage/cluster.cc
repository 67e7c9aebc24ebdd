#include "storage/cluster.h"

#include "storage/transfer.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

absl::Status MakeReady(Engine& engine, bool create) {
  WK_ASSIGN_OR_RETURN(const Occupancy occupancy, OccupancyOf(*engine.NewSnapshot()));
  if (occupancy == Occupancy::kUniverse) return absl::OkStatus();
  if (occupancy == Occupancy::kUnfinishedCopy)
    return FailedPrecondition("a transfer to the database was cut off; run it again");
  return create ? Universe::Initialize(engine, NewEpoch())
                : NotFound("the database holds no universe");
}

}  // namespace

absl::StatusOr<Campaign> JoinCluster(const ClusterOptions& options) {
  return JoinMongoDb(
      {options.address, options.create, options.lease, options.cache_bytes / 2, ObjectOfKey});
}

absl::StatusOr<NodeRole> TakeCluster(const ClusterOptions& options) {
  WK_ASSIGN_OR_RETURN(const Campaign campaign, JoinCluster(options));
  const std::string name = WithoutCredentials(options.address);
  // Long enough to get over a dropped connection or a silent router.
  const auto until = std::chrono::steady_clock::now() + options.lease / 2;
  for (int failures = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    absl::StatusOr<NodeRole> tried = campaign("");
    if (IsTransient(tried.status()) &&
        (++failures == 1 || std::chrono::steady_clock::now() < until))
      continue;
    if (!tried.ok() || tried->engine) return tried;
    const NodeRole& role = *tried;
    if (!role.other_is_alive) continue;
    if (role.leader.empty())
      return FailedPrecondition("{} is in use by another program; wait for it to end", name);
    return FailedPrecondition("{} is in use by a running service; use --server {}", name,
                              role.leader);
  }
}

absl::StatusOr<std::shared_ptr<Universe>> OpenCluster(std::unique_ptr<Engine> engine,
                                                      const ClusterOptions& cluster,
                                                      UniverseOptions options) {
  const std::string name = WithoutCredentials(cluster.address);
  WK_RETURN_IF_ERROR(At(name, MakeReady(*engine, cluster.create)));
  options.cache_bytes = cluster.cache_bytes / 2;
  auto universe = Universe::Open(std::move(engine), std::move(options));
  WK_RETURN_IF_ERROR(At(name, universe.status()));
  (*universe)->StartBackgroundTasks();
  return std::shared_ptr<Universe>(*std::move(universe));
}

}  // namespace worldkeep
