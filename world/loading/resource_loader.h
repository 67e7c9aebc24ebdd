// Claims the resources of a World. Of one that another server has, it keeps a replica, and waits in
// line or asks for it.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "world/leases/lease_client.h"
#include "world/objects/object_tracker.h"
#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

class ResourceLoader {
 public:
  using Definition = detail::ComponentDefinition;

  ResourceLoader(WorldStorage& storage, LeaseClient& lease, ObjectTracker& tracker);

  // Called between ticks.
  void Update();
  // None until each can be read, or one has failed to load.
  std::optional<absl::Status> FirstOutcome() const;

  // The entity that has it. Empty if it is not of this world's schema.
  detail::AnyRef RefOf(const Definition& definition) const;
  bool Owns(const Definition& definition) const;
  Future<Done> Acquire(const Definition& definition);

  // Those that are not this server's.
  std::vector<Address> Foreign() const;
  void Show(const Address& address, detail::AnyHolder holder);

  // Unloads them all, and claims no more.
  void Close();

 private:
  struct Arrival {
    Claim claim;
    absl::StatusOr<Resource> resource;
  };

  struct Slot {
    Address address;
    detail::AnyRef ref;
    std::optional<Future<Arrival>> claimed{};
    std::shared_ptr<ClaimNotice> notice{};
    bool asks = false;
    std::optional<Future<Resource>> replica{};
    bool current = false;  // it has been shown since it was last this server's
    std::optional<absl::Status> first_outcome{};
    absl::Status failure{};  // for good
    int failures = 0;
    std::chrono::steady_clock::time_point not_before{};
    std::vector<DonePromise> promises{};
  };

  // An absent one has its defaults.
  absl::StatusOr<detail::AnyHolder> Decode(const Definition& definition,
                                           const absl::StatusOr<Resource>& resource) const;
  void StartClaim(Slot& slot);
  void Arrive(const Definition& definition, Slot& slot, absl::StatusOr<Arrival> arrival);
  void LoadReplica(const Definition& definition, Slot& slot);
  void Show(const Definition& definition, Slot& slot, detail::AnyHolder holder);

  WorldStorage& storage_;
  LeaseClient& lease_;
  ObjectTracker& tracker_;
  std::map<const Definition*, Slot> slots_;
  bool closed_ = false;
};

}  // namespace worldkeep
