#include "worldkeep/chunks/lease.h"

#include "world/leases/lease_client.h"

namespace worldkeep {

Lease::Lease(std::shared_ptr<RecordStore> records, const Schema& schema, std::string holder,
             std::chrono::milliseconds time)
    : schema_(schema),
      client_(std::make_unique<LeaseClient>(std::move(records),
                                            LeaseRequest{std::move(holder), time})) {}

Lease::~Lease() = default;

Future<Claimed<ChunkStore>> Lease::ClaimColumn(std::string world, ColumnPos position,
                                               ClaimOptions options) {
  return client_->Want<Claimed<ChunkStore>>(
      Address::Column(std::move(world), position), std::move(options),
      [&schema = schema_](Claim claim, const StoredObject& object) {
        return WithClaim(std::move(claim), object.ToColumn(schema));
      });
}

Future<Claimed<EntityStore>> Lease::ClaimPlayer(Uuid uuid, std::string group,
                                                ClaimOptions options) {
  return client_->Want<Claimed<EntityStore>>(
      Address::Player(uuid, std::move(group)), std::move(options),
      [&schema = schema_](Claim claim, const StoredObject& object) {
        return WithClaim(std::move(claim), object.ToPlayer(schema));
      });
}

Future<Claim> Lease::ClaimWorld(std::string name, ClaimOptions options) {
  return client_->Want<Claim>(
      Address::World(std::move(name)), std::move(options),
      [](Claim claim, const StoredObject&) -> absl::StatusOr<Claim> { return claim; });
}

Future<Revision> Lease::Commit(Changes changes) {
  std::vector<Claim> releases = changes.releases_;
  return client_->Commit(
      [changes = std::move(changes), author = client_->holder()] { return changes.Pack(author); },
      std::move(releases));
}

Future<Done> Lease::ForkWorld(std::string from, std::string name) {
  return client_->Fork({std::move(from), std::move(name)});
}

}  // namespace worldkeep
