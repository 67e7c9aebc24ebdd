// A RecordStore over gRPC, in the PACKED encoding, and the calls that only a service has.
#pragma once

#include <memory>
#include <string>

#include "client/remote_options.h"
#include "records/record_store.h"
#include "records/recoverable_records.h"
#include "records/token_info.h"

namespace grpc {
class Channel;
}

namespace worldkeep {

class RpcClient;
struct Ranking;

class RemoteStore final : public RecordStore {
 public:
  // Fails unless a worldkeep service answers at HOST:PORT, or at one of several with commas between
  // them, and takes the token.
  static absl::StatusOr<std::shared_ptr<RemoteStore>> Connect(const std::string& address,
                                                              const RemoteOptions& options);

  RemoteStore(std::shared_ptr<grpc::Channel> channel, RemoteOptions options);
  ~RemoteStore() override;

  using RecordStore::Commit;
  absl::StatusOr<Revision> LoadAsOf(Revision as_of, const Selection& selection,
                                    const std::stop_token& stop, const Sink& sink) override;
  absl::StatusOr<Listing> ListAsOf(Revision as_of, const ListRequest& query) override;
  absl::StatusOr<Revision> Commit(CommitRequest commit, const std::stop_token& stop) override;
  absl::Status Publish(const std::vector<PublishedComponent>& components) override;

  // remote_worlds.cc has these.
  absl::StatusOr<UniverseInfo> DescribeAsOf(Revision as_of) override;
  absl::StatusOr<Revision> CreateWorld(const WorldInfo& world, const std::string& author) override;
  absl::StatusOr<Revision> ForkWorld(const ForkRequest& fork) override;
  absl::StatusOr<Revision> MarkWorld(const std::string& name, bool incomplete,
                                     const std::string& author) override;
  absl::StatusOr<Revision> IdentifyWorld(const std::string& name, uint64_t identity,
                                         const std::string& author) override;
  absl::StatusOr<Revision> RenameWorld(const std::string& name, const std::string& to,
                                       const std::string& author);
  absl::StatusOr<Revision> DeleteWorld(const std::string& name, const std::string& author,
                                       bool forget) override;

  // remote_history.cc has these.
  absl::StatusOr<Point> Resolve(const ResolveRequest& query) override;
  absl::Status Release(uint64_t hold) override;
  absl::StatusOr<LogPage> Log(const LogQuery& query);
  absl::StatusOr<BlamePage> Blame(const BlameQuery& query);
  absl::StatusOr<SnapshotInfo> CreateSnapshot(const SnapshotRequest& snapshot) override;
  absl::StatusOr<std::vector<SnapshotInfo>> ListSnapshots() override;
  absl::Status DeleteSnapshot(const std::string& name);
  absl::StatusOr<HistoryInfo> DescribeHistory();
  absl::Status LimitHistory(HistoryLimits limits);
  absl::Status Compact(const std::string& world, bool dense);

  // remote_jobs.cc has these.
  absl::StatusOr<Job> BeginJob(const Job& job) override;
  absl::StatusOr<Job> EndJob(const Job& job) override;
  absl::StatusOr<std::optional<Job>> LastImport(const std::string& world) override;
  // The jobs whose ids begin with `id`.
  absl::StatusOr<std::vector<Job>> ListJobs(const std::string& id);
  // Waits for its end, also across a restart of the service. `progress` may be empty. `stop`
  // ends the wait, and not the job.
  absl::StatusOr<Job> RunJob(const JobRequest& job,
                             const std::function<void(uint64_t seen, uint64_t total)>& progress,
                             const std::stop_token& stop = {});

  // remote_live.cc has these.
  absl::StatusOr<LeaseId> OpenLease(const LeaseRequest& lease,
                                    const std::stop_token& stop) override;
  absl::StatusOr<LeaseStatus> RenewLease(LeaseId lease, uint64_t known,
                                         const std::stop_token& stop) override;
  absl::Status CloseLease(LeaseId lease) override;
  absl::StatusOr<Revision> Claim(const ClaimRequest& claim, const std::stop_token& stop,
                                 const Sink& sink) override;
  // All that follows comes as one page, since the service's pages are opaque.
  absl::StatusOr<ClaimPage> ListClaims(const ClaimPageRequest& query) override;
  absl::StatusOr<uint64_t> Revoke(const RevokeRequest& revoke) override;
  absl::StatusOr<ShareUpdate> Share(ShareRequest share, const std::stop_token& stop) override;
  std::unique_ptr<ViewStream> WatchViews(const std::stop_token& stop) override;
  absl::Status WatchTicking(const TickingQuery& query, const std::stop_token& stop,
                            const std::function<absl::Status(TickingUpdate)>& sink) override;

  // remote_admin.cc has these. The first returns the secret.
  absl::StatusOr<std::string> CreateToken(const TokenInfo& token);
  absl::StatusOr<std::vector<TokenInfo>> ListTokens();
  absl::Status RevokeToken(const std::string& name);
  absl::StatusOr<std::vector<PublishedComponent>> ListPublished() override;
  absl::StatusOr<Settings> ReadSettings() override;
  absl::Status RestoreSettings(const Settings& settings) override;
  absl::Status NoteRepository(uint64_t place) override;
  absl::Status NoteOutcome(const Outcome& outcome) override;
  absl::StatusOr<Health> DescribeHealth();
  // It has no name if the service has asked for no token.
  absl::StatusOr<TokenInfo> DescribeCaller();
  absl::StatusOr<FoundPlayers> FindPlayersAsOf(Revision as_of, const PlayerQuery& query) override;
  absl::StatusOr<Ranking> RankHolders(const RankQuery& query, const std::stop_token& stop = {});
  absl::StatusOr<std::vector<std::string>> CheckFiles();
  absl::StatusOr<RebuildReport> RebuildFiles();
  absl::StatusOr<RecoverableRecords> Examine(const Address& address);

 private:
  explicit RemoteStore(std::unique_ptr<RpcClient> client);

  std::unique_ptr<RpcClient> client_;
};

}  // namespace worldkeep
