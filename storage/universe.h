// All that one engine holds: worlds, players and resources, and the claims on them. Threads may
// share it. Commits take turns; reads never wait for them.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>

#include "records/recoverable_records.h"
#include "records/token_info.h"
#include "storage/commit/committer.h"
#include "storage/leases/board.h"
#include "storage/leases/leases.h"
#include "storage/load_cursor.h"
#include "storage/maintenance/garbage_collector.h"

namespace worldkeep {

struct CommitRefusal;

struct UniverseOptions {
  Committer::Clock clock = std::chrono::system_clock::now;

  size_t cache_bytes = size_t{8} << 20;  // for whole objects, beside the engine's own
  EventSink log = [](const Document&) {};
  bool served = false;  // garbage is collected even if nothing is written
  std::function<uint64_t()> stored_bytes = [] { return 0; };
};

struct UniverseStats {
  uint64_t revision = 0;
  uint64_t history_bytes = 0;
  uint64_t pinned_bytes = 0;
  size_t leases = 0;
  size_t claims = 0;
  size_t subscriptions = 0;
};

class Universe final : public RecordStore {
 public:
  // Makes an empty engine into an empty universe. `epoch` is not 0.
  static absl::Status Initialize(Engine& engine, uint64_t epoch);

  static absl::StatusOr<std::unique_ptr<Universe>> Open(std::unique_ptr<Engine> engine,
                                                        UniverseOptions options = {});
  ~Universe() override;

  // universe_maintenance.cc has these. The first starts the threads that call the next two,
  // until the universe is closed.
  void StartBackgroundTasks();

  // To be called often, with the time that has passed. Ends the leases, holds and temporary worlds
  // whose time is up, and lets quiet streams see the revision rise.
  absl::Status Expire(std::chrono::milliseconds elapsed);
  // Removes a bounded amount of what nothing needs any more. Returns whether there may be more.
  absl::StatusOr<bool> CollectGarbage();
  // Removes all of that, and has the engine give back the space: a world's, or all.
  absl::Status Compact(std::optional<OwnerId> world = {});
  // Gives records the dense packing, without a commit: a world's, or all.
  absl::Status Repack(std::optional<OwnerId> world, const std::function<bool()>& cancelled);

  // These two are the engine's. An object that the rebuilding has cost anything reads as damaged
  // afterwards.
  absl::StatusOr<std::vector<std::string>> CheckFiles() { return engine_->CheckFiles(); }
  absl::StatusOr<RebuildReport> RebuildFiles();
  absl::StatusOr<RecoverableRecords> RecoverRecords(const Address& address) const;

  // For callers that set their own pace. The universe must outlive what these return.
  absl::StatusOr<LoadCursor> StartLoad(Selection selection, Revision as_of = {}) const;
  absl::StatusOr<LoadCursor> StartClaim(const ClaimRequest& request);
  // The steps of RenewLease, as Leases describes them.
  absl::StatusOr<Leases::Time> ExtendLease(LeaseId id) { return leases_.Renew(id); }
  std::shared_ptr<void> ListenToLease(LeaseId id, std::function<void()> wake) {
    return leases_.Listen(id, std::move(wake));
  }
  absl::StatusOr<std::optional<LeaseStatus>> StatusOfLease(LeaseId id, uint64_t known,
                                                           bool even_if_same) const {
    return leases_.StatusOf(id, known, even_if_same);
  }
  // What a ViewCursor or a TickingCursor follows.
  ChangeFeed& feed() { return feed_; }
  Leases& leases() { return leases_; }  // for tests
  UniverseStats Stats() const;
  uint64_t syncs() const { return committer_.syncs(); }

  using RecordStore::Commit;
  absl::StatusOr<Revision> LoadAsOf(Revision as_of, const Selection& selection,
                                    const std::stop_token& stop, const Sink& sink) override;
  absl::StatusOr<Listing> ListAsOf(Revision as_of, const ListRequest& request) override;
  absl::StatusOr<UniverseInfo> DescribeAsOf(Revision as_of) override;
  // With that world at most, and neither groups nor jobs.
  absl::StatusOr<UniverseInfo> DescribeWorld(Revision as_of, const std::string& name) const;
  absl::StatusOr<FoundPlayers> FindPlayersAsOf(Revision as_of, const PlayerQuery& query) override;
  absl::StatusOr<Revision> Commit(CommitRequest request, const std::stop_token& stop) override;
  absl::StatusOr<Revision> CommitOrExplain(CommitRequest request, CommitRefusal& refusal);

  // universe_settings.cc has these. The first returns the secret.
  absl::StatusOr<std::string> CreateToken(TokenInfo token);
  absl::Status RevokeToken(const std::string& name);
  bool HasTokens() const;
  std::optional<TokenInfo> FindToken(std::string_view secret) const;
  std::vector<TokenInfo> ListTokens() const;
  absl::Status Publish(const std::vector<PublishedComponent>& components) override;
  absl::StatusOr<std::vector<PublishedComponent>> ListPublished() override;
  absl::StatusOr<Settings> ReadSettings() override;
  absl::Status RestoreSettings(const Settings& settings) override;
  absl::Status NoteRepository(uint64_t place) override;
  absl::Status NoteOutcome(const Outcome& outcome) override;
  absl::StatusOr<Health> DescribeHealth() const;

  // universe_worlds.cc has these.
  absl::StatusOr<Revision> CreateWorld(const WorldInfo& world, const std::string& author) override;
  absl::StatusOr<Revision> ForkWorld(const ForkRequest& request) override;
  absl::StatusOr<Revision> MarkWorld(const std::string& name, bool incomplete,
                                     const std::string& author) override;
  absl::StatusOr<Revision> IdentifyWorld(const std::string& name, uint64_t identity,
                                         const std::string& author) override;
  absl::StatusOr<Revision> RenameWorld(const std::string& name, const std::string& to,
                                       const std::string& author);
  absl::StatusOr<Revision> DeleteWorld(const std::string& name, const std::string& author,
                                       bool forget) override;
  // Deletes only a temporary one.
  absl::StatusOr<Revision> DiscardWorld(const std::string& name, const std::string& author);
  absl::StatusOr<OwnerId> IdOfWorld(const std::string& name) const;
  // That with which a temporary world ends. Zero for any other name.
  LeaseId LeaseOfWorld(const std::string& name) const;
  const games::Traits& TraitsOfWorld(const std::string& name) const;

  // universe_history.cc has these.
  absl::StatusOr<Point> Resolve(const ResolveRequest& request) override;
  absl::Status Release(uint64_t hold) override;
  absl::StatusOr<SnapshotInfo> CreateSnapshot(const SnapshotRequest& request) override;
  absl::Status DeleteSnapshot(const std::string& name);
  absl::StatusOr<std::vector<SnapshotInfo>> ListSnapshots() override;
  absl::StatusOr<LogPage> Log(const LogQuery& query) const;
  // Goes back through the versions of the cell's column, in history and then in snapshots and
  // restore points. blame.cc has this one.
  absl::StatusOr<BlamePage> Blame(const BlameQuery& query) const;
  HistoryInfo DescribeHistory() const;
  absl::Status LimitHistory(HistoryLimits limits);
  absl::StatusOr<Job> BeginJob(const Job& job) override;
  absl::StatusOr<Job> EndJob(const Job& job) override;
  absl::StatusOr<std::optional<Job>> LastImport(const std::string& world) override;
  // The unfinished ones, and then the newest.
  std::vector<Job> ListJobs() const;
  // These two give null if there is none. The second fails for an unfinished job that the service
  // cannot run.
  std::shared_ptr<const Job> FindJob(Uuid id) const;
  absl::StatusOr<std::shared_ptr<const Job>> FindJobToResume(Uuid id) const;

  // universe_live.cc has these.
  absl::StatusOr<LeaseId> OpenLease(const LeaseRequest& request,
                                    const std::stop_token& stop) override;
  absl::StatusOr<LeaseStatus> RenewLease(LeaseId lease, uint64_t known,
                                         const std::stop_token& stop) override;
  absl::Status CloseLease(LeaseId lease) override;
  absl::StatusOr<Revision> Claim(const ClaimRequest& request, const std::stop_token& stop,
                                 const Sink& sink) override;
  absl::StatusOr<ClaimPage> ListClaims(const ClaimPageRequest& request) override;
  ClaimPage ListClaimsWithin(const Grant& access, const ClaimPageRequest& request) const {
    return leases_.List(request, access);
  }
  bool IsLeaseOf(LeaseId id, const std::string& token) const { return leases_.IsOf(id, token); }
  absl::StatusOr<uint64_t> Revoke(const RevokeRequest& request) override;
  absl::StatusOr<ShareUpdate> Share(ShareRequest request, const std::stop_token& stop) override;
  std::unique_ptr<ViewStream> WatchViews(const std::stop_token& stop) override;
  absl::Status WatchTicking(const TickingQuery& query, const std::stop_token& stop,
                            const std::function<absl::Status(TickingUpdate)>& sink) override;

 private:
  Universe(std::unique_ptr<Engine> engine, UniverseOptions options);

  // None if an object that it edits changed while it was being prepared.
  absl::StatusOr<std::optional<Revision>> TryCommit(CommitRequest& request, CommitRefusal& refusal);
  // Returns the writes that it has made of the delivery: one of the column, or else letters.
  absl::StatusOr<std::vector<Write>> Deliver(Transaction& transaction, LeaseId by,
                                             const Write& delivery);
  absl::StatusOr<Revision> Transact(const std::string& author, Committer::Build build);
  // Compact, for a world that need no longer be in the catalog, or with null for all.
  absl::Status Reclaim(const Owner* world);
  // Goes after whatever ends a lease.
  void EndTemporaryWorlds(Transaction& transaction);
  static void EndIdleHolds(Transaction& transaction, std::chrono::milliseconds elapsed);

  std::unique_ptr<Engine> engine_;
  const EventSink log_;
  const std::function<uint64_t()> stored_bytes_;
  ChangeFeed feed_;
  Leases leases_;
  Board board_{leases_};
  Committer committer_;
  GarbageCollector collector_;
  // Whether it is served or has been written to. A program that only reads removes nothing.
  std::atomic<bool> may_collect_;
  std::chrono::milliseconds since_round_{};  // Expire's
  std::jthread expiry_thread_;
  std::jthread collector_thread_;
};

}  // namespace worldkeep
