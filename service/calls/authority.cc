#include "service/calls/authority.h"

#include "storage/universe.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/proto/admin.pb.h"
#include "worldkeep/proto/jobs.pb.h"
#include "worldkeep/proto/live.pb.h"
#include "worldkeep/proto/worlds.pb.h"

namespace worldkeep {
namespace {

// Keeps the first thing that the bearer may not do.
class Guard {
 public:
  Guard(const Bearer& bearer, Universe& universe) : bearer_(bearer), universe_(universe) {}

  absl::Status Judge(const google::protobuf::Message& request) {
    const bool known =
        CheckAnyOf<v1::LoadRequest, v1::CommitRequest, v1::RenewLeaseRequest, v1::ShareRequest,
                   v1::ClaimRequest, v1::ListRequest, v1::CloseLeaseRequest,
                   v1::RevokeClaimsRequest, v1::WatchViewsRequest, v1::WatchTickingRequest,
                   v1::ExamineRequest, v1::RankHoldersRequest, v1::ResolveRequest,
                   v1::ReadLogRequest, v1::BlameRequest, v1::CompactRequest, v1::RunJobRequest,
                   v1::BeginJobRequest, v1::CommitStepRequest, v1::EndJobRequest,
                   v1::CreateWorldRequest, v1::MarkWorldRequest, v1::ForkWorldRequest,
                   v1::ForkTemporaryRequest, v1::RenameWorldRequest, v1::DeleteWorldRequest,
                   v1::DiscardWorldRequest, v1::FindPlayersRequest, v1::IdentifyWorldRequest>(
            request);
    // These name no world or group. Their answers leave out what the bearer does not reach.
    const bool open =
        IsAnyOf<v1::OpenLeaseRequest, v1::PublishRequest, v1::ListWorldsRequest,
                v1::ListClaimsRequest, v1::ListJobsRequest, v1::ListSnapshotsRequest,
                v1::ListPublishedRequest, v1::DescribeHistoryRequest, v1::ReleaseHoldRequest,
                v1::CheckFilesRequest, v1::DescribeCallerRequest>(request);
    if (!known && !open) Everything();
    return status_;
  }

 private:
  template <class... Requests>
  static bool IsAnyOf(const google::protobuf::Message& request) {
    return ((request.GetDescriptor() == Requests::descriptor()) || ...);
  }

  template <class... Requests>
  bool CheckAnyOf(const google::protobuf::Message& request) {
    return ((IsAnyOf<Requests>(request) && (Check(static_cast<const Requests&>(request)), true)) ||
            ...);
  }

  void Deny(const std::string& what) {
    status_.Update(
        absl::PermissionDeniedError(fmt::format("token \"{}\" {}", bearer_.client.token, what)));
  }

  void Everything() {
    if (bearer_.access.limited())
      Deny(
          "is limited to some worlds and groups, and this concerns the whole universe; where the "
          "command has --world or --group, give one");
  }

  void Owner(bool world, const std::string& name) {
    if (!status_.ok() || bearer_.access.Has(world, name)) return;
    Deny(fmt::format("does not reach {} \"{}\"", world ? "world" : "group",
                     Printable(name.substr(0, kMaxNameBytes))));
  }
  void World(const std::string& name) { Owner(true, name); }
  void Group(const std::string& name) {
    Owner(false, name.empty() ? std::string(kDefaultGroup) : name);
  }

  void Lease(uint64_t id) {
    if (id == 0 || (bearer_.role == Role::kAdmin && !bearer_.access.limited())) return;
    if (!universe_.IsLeaseOf(LeaseId{id}, bearer_.client.token))
      Deny(fmt::format("did not open lease {}", ToString(LeaseId{id})));
  }

  // A request that has the id of a job is for that job, whatever else it says.
  void StoredJob(const std::string& id) {
    const auto job = universe_.FindJob(Uuid::Parse(id).value_or(Uuid()));
    if (job && !bearer_.Reaches(*job)) Deny("does not reach all that the job changes");
  }

  void Check(const v1::Address& address) {
    if (address.has_column()) World(address.column().world());
    if (address.has_world_resource()) World(address.world_resource().world());
    if (address.has_world()) World(address.world());
    if (address.has_player()) Group(address.player().group());
    if (address.has_group_resource()) Group(address.group_resource().group());
  }
  void Check(const google::protobuf::RepeatedPtrField<v1::Address>& addresses) {
    if (!bearer_.access.limited()) return;
    for (const v1::Address& address : addresses) Check(address);
  }
  // A load answers for each object, so that the rest of a world can be read.
  void CheckNotPrivate(const v1::Address& address) {
    const auto& file = address.world_resource();
    if (address.has_world_resource() &&
        universe_.TraitsOfWorld(file.world()).IsPrivate(file.name()))
      status_.Update(bearer_.Needs(Role::kAdmin, kPrivateFile));
  }
  // Returns whether it names anything.
  bool Names(const v1::Scope& scope) {
    const bool has_group = !scope.group().empty() || !scope.player().empty();
    if (!scope.world().empty()) World(scope.world());
    if (has_group) Group(scope.group());
    return has_group || !scope.world().empty();
  }
  void Check(const v1::Scope& scope) {
    if (!Names(scope)) Everything();
  }

  void Check(const v1::LoadRequest& request) {
    Check(request.addresses());
    if (request.has_area()) World(request.area().world());
  }
  void Check(const v1::ListRequest& request) {
    if (request.has_columns_of_world()) World(request.columns_of_world());
    if (request.has_resources_of_world()) World(request.resources_of_world());
    if (request.has_players_of_group()) Group(request.players_of_group());
    if (request.has_resources_of_group()) Group(request.resources_of_group());
  }
  void Check(const v1::CommitRequest& request) {
    Lease(request.lease());
    for (const v1::Write& write : request.writes()) {
      Check(write.address());
      CheckNotPrivate(write.address());
      if (write.has_imported() || write.restores())
        status_.Update(bearer_.Needs(Role::kAdmin, "a write that imports or restores"));
    }
  }
  void Check(const v1::ExamineRequest& request) {
    Check(request.address());
    CheckNotPrivate(request.address());
  }
  void Check(const v1::WatchViewsRequest& request) { World(request.world()); }
  void Check(const v1::WatchTickingRequest& request) { World(request.world()); }

  void Check(const v1::RenewLeaseRequest& request) { Lease(request.lease()); }
  void Check(const v1::CloseLeaseRequest& request) { Lease(request.lease()); }
  void Check(const v1::ClaimRequest& request) {
    Lease(request.lease());
    Check(request.targets());
    for (const v1::Address& target : request.targets()) CheckNotPrivate(target);
  }
  void Check(const v1::ShareRequest& request) {
    Lease(request.lease());
    World(request.world());
  }
  void Check(const v1::RevokeClaimsRequest& request) {
    Check(request.targets());
    for (const uint64_t id : request.leases()) Lease(id);
  }

  void Check(const v1::RankHoldersRequest& request) { Check(request.scope()); }
  void Check(const v1::FindPlayersRequest& request) {
    if (!request.group().empty()) Group(request.group());
  }
  void Check(const v1::ResolveRequest& request) { Names(request.subject()); }
  void Check(const v1::ReadLogRequest& request) { Check(request.scope()); }
  void Check(const v1::BlameRequest& request) { World(request.world()); }
  void Check(const v1::CompactRequest& request) {
    request.world().empty() ? Everything() : World(request.world());
  }

  void Check(const v1::RunJobRequest& request) {
    StoredJob(request.job());
    if (request.has_order()) Check(request.order().scope());
    if (!request.order().from().empty()) World(request.order().from());
  }
  void Check(const v1::BeginJobRequest& request) {
    const v1::Job& job = request.job();
    StoredJob(job.step().job());
    Lease(job.lease());
    // The service would take up such an order itself, as a whole.
    if (job.order().kind() == v1::JobOrder::KIND_IMPORT) {
      Names(job.order().scope());
    } else {
      Check(job.order().scope());
    }
    if (!job.order().from().empty()) World(job.order().from());
    for (const std::string& world : job.worlds()) World(world);
    for (const std::string& group : job.groups()) Group(group);
  }
  void Check(const v1::CommitStepRequest& request) {
    StoredJob(request.step().job());
    Check(request.commit());
  }
  void Check(const v1::EndJobRequest& request) { StoredJob(request.job().step().job()); }

  void Check(const v1::CreateWorldRequest& request) {
    const v1::World& world = request.world();
    World(world.name());
    if (!world.origin().group().empty()) Group(world.origin().group());
    v1::World::Origin of_import = world.origin();
    of_import.clear_game();
    if (world.incomplete() || of_import.ByteSizeLong() > 0)
      status_.Update(bearer_.Needs(Role::kAdmin, "a world that is incomplete or has an origin"));
  }
  void Check(const v1::MarkWorldRequest& request) { World(request.world()); }
  void Check(const v1::IdentifyWorldRequest& request) { World(request.world()); }
  void Check(const v1::ForkWorldRequest& request) {
    World(request.parent());
    World(request.world());
  }
  void Check(const v1::ForkTemporaryRequest& request) {
    World(request.parent());
    World(request.world());
    Lease(request.lease());
  }
  void Check(const v1::RenameWorldRequest& request) {
    World(request.world());
    World(request.to());
  }
  void Check(const v1::DeleteWorldRequest& request) { World(request.world()); }
  void Check(const v1::DiscardWorldRequest& request) {
    World(request.world());
    if (bearer_.role != Role::kAdmin)
      Lease(static_cast<uint64_t>(universe_.LeaseOfWorld(request.world())));
  }

  const Bearer& bearer_;
  Universe& universe_;
  absl::Status status_;
};

}  // namespace

absl::Status Bearer::Needs(Role least, std::string_view what) const {
  if (role >= least) return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format("{} needs the role {}, and token \"{}\" has {}",
                                                 what, NameOf(least), client.token, NameOf(role)));
}

bool Bearer::Reaches(const Job& job) const {
  return std::ranges::all_of(job.worlds, std::bind_front(&Grant::Has, &access, true)) &&
         std::ranges::all_of(job.groups, std::bind_front(&Grant::Has, &access, false));
}

absl::Status Authorize(const Bearer& bearer, Universe& universe,
                       const google::protobuf::Message& request) {
  return Guard(bearer, universe).Judge(request);
}

}  // namespace worldkeep
