// All that one engine holds: worlds, players and resources, and the claims on them. Threads may
// share it. Commits take turns; reads never wait for them.
#pragma once

#include <memory>
#include <string>

#include "worldkeep/chunks/internal/token_info.h"
#include "worldkeep/storage/internal/committer.h"
#include "worldkeep/storage/internal/journal.h"
#include "worldkeep/storage/internal/leases.h"
#include "worldkeep/storage/internal/load_cursor.h"

namespace worldkeep {

struct UniverseOptions {
  Committer::Clock clock = std::chrono::system_clock::now;
  JournalLimits journal{};
  Leases::Log log = [](const Document&) {};
};

class Universe final : public RecordStore {
 public:
  // Makes an empty engine into an empty universe. `epoch` is not 0.
  static absl::Status Initialize(Engine& engine, uint64_t epoch);

  static absl::StatusOr<std::unique_ptr<Universe>> Open(std::unique_ptr<Engine> engine,
                                                        UniverseOptions options = {});

  // To be called often, with the time that has passed. Ends the leases whose time is up, trims the
  // journal, and lets quiet streams see the revision rise.
  absl::Status Housekeep(std::chrono::milliseconds elapsed);

  // For callers that set their own pace. The universe must outlive what these return.
  absl::StatusOr<LoadCursor> StartLoad(Selection selection) const;
  absl::StatusOr<LoadCursor> StartClaim(const ClaimRequest& request);
  Feed& feed() { return feed_; }
  Leases& leases() { return leases_; }
  uint64_t syncs() const { return committer_.syncs(); }

  // Returns the secret.
  absl::StatusOr<std::string> CreateToken(const std::string& name, Role role);
  absl::Status RevokeToken(const std::string& name);

  using RecordStore::Commit;
  absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                const Sink& sink) override;
  absl::StatusOr<Listing> List(const ListRequest& request) override;
  absl::StatusOr<Revision> Commit(CommitRequest request, const std::stop_token& stop) override;
  absl::StatusOr<UniverseInfo> Describe() override;
  absl::StatusOr<Revision> CreateWorld(const WorldInfo& world, const std::string& author) override;
  absl::StatusOr<Revision> MarkWorld(const std::string& name, bool incomplete,
                                     const std::string& author) override;
  absl::StatusOr<Revision> DeleteWorld(const std::string& name, const std::string& author) override;
  absl::Status Publish(const std::vector<PublishedComponent>& components) override;

  // universe_live.cc has these.
  absl::StatusOr<LeaseId> OpenLease(const LeaseRequest& request,
                                    const std::stop_token& stop) override;
  absl::StatusOr<LeaseNews> RenewLease(LeaseId lease, uint64_t known,
                                       const std::stop_token& stop) override;
  absl::Status CloseLease(LeaseId lease) override;
  absl::StatusOr<Revision> Claim(const ClaimRequest& request, const std::stop_token& stop,
                                 const Sink& sink) override;
  absl::StatusOr<ClaimPage> ListClaims(const ClaimPageRequest& request) override;
  absl::StatusOr<uint64_t> Revoke(const RevokeRequest& request) override;
  std::unique_ptr<ViewStream> WatchViews(const std::stop_token& stop) override;
  absl::Status WatchTicking(const TickingQuery& query, const std::stop_token& stop,
                            const std::function<absl::Status(TickingUpdate)>& sink) override;

 private:
  Universe(std::unique_ptr<Engine> engine, UniverseOptions options);

  // None if an object that it edits changed while it was being prepared.
  absl::StatusOr<std::optional<Revision>> TryCommit(CommitRequest& request);
  absl::StatusOr<Revision> Transact(const std::string& author, Committer::Build build);
  void Purge(const Owner& world);

  std::unique_ptr<Engine> engine_;
  JournalLimits journal_limits_;
  Feed feed_;
  Leases leases_;
  Committer committer_;
  std::chrono::milliseconds since_trimming_{};  // Housekeep's
};

}  // namespace worldkeep
