#include "cli/commands/edit/commit.h"

#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<Revision> CommitAsTool(RemoteStore& store, const std::string& author,
                                      std::vector<Write> writes, bool force) {
  CommitRequest request{author, std::move(writes)};
  absl::Status claimed;
  if (force) {
    WK_ASSIGN_OR_RETURN(request.lease, store.OpenLease({author}, {}));
    request.sequence = 1;
    ClaimRequest claim{request.lease, {}, ClaimMode::kForce, false};
    for (const Write& write : request.writes) {
      if (write.address.kind != ObjectKind::kGroupResource)
        claim.targets.push_back(write.address.is_resource() ? Address::World(write.address.owner)
                                                            : write.address);
    }
    claimed = store.Claim(claim, {}, [](const StoredObject&) { return absl::OkStatus(); }).status();
  }
  const LeaseId lease = request.lease;
  absl::StatusOr<Revision> revision = claimed.ok() ? store.Commit(std::move(request)) : claimed;
  if (force) store.CloseLease(lease).IgnoreError();  // else it expires
  if (force || !absl::IsAborted(revision.status())) return revision;
  return Aborted(
      "{}. Nothing was changed; if it is claimed, --force revokes that, and what is unsaved is "
      "lost",
      MessageOf(revision.status()));
}

}  // namespace worldkeep::cli
