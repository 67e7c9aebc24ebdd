// A universe as packed records: the interface that `storage` implements over an engine and `client`
// over gRPC. WorldStorage, import and jobs are written once against it.
//
// Calls block, and threads may share a store. The .proto files are the same interface on the
// wire, and say more about each field.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "records/health.h"
#include "records/job.h"
#include "records/lease_calls.h"
#include "records/published.h"
#include "records/settings.h"
#include "records/share_calls.h"
#include "records/view_calls.h"
#include "worldkeep/chunks/column_edit.h"

namespace worldkeep {

inline constexpr size_t kMaxCommitBytes = size_t{32} << 20;
inline constexpr size_t kMaxCommitRecords = 10'000;
// For changes that cannot be divided. This is more than a World's default memory budget can hold.
inline constexpr size_t kMaxLargeCommitBytes = size_t{120} << 20;
inline constexpr size_t kMaxLargeCommitRecords = 200'000;

// No object ever has it, so a write that names it is refused, and a copy held at it is out of date.
inline constexpr Revision kImpossibleRevision{0, UINT64_MAX};

struct Spill;

// Some records of a column. The others stay as they are stored.
struct RecordPatch {
  std::vector<Record> put{};
  std::vector<RecordId> remove{};
  // The entity records of `put` take the place of this many entities, from the first. Any further
  // ones have been delivered since, and stay. Without this, all entities stay.
  std::optional<uint32_t> replaces_entities{};
};

struct Write {
  Address address;
  // The write is refused if the object changed after this. Zero: if the object exists.
  Revision read;
  // All of its records, or with `edit` any of its sections' that are packed. None: it is deleted.
  std::vector<Record> records;
  std::optional<ImportMark> imported{};
  std::optional<ColumnEdit> edit{};
  // Makes the new content from the stored, which is none if the object is absent. It cannot be
  // sent.
  std::function<absl::StatusOr<Content>(std::optional<Document>, Spill&)> rewrite{};
  // In a commit with a lease, a column or a player needs that lease's claim unless this is set.
  bool unclaimed = false;
  // It had changed after that import or, without `imported`, after it was generated.
  bool edited = false;
  // The content was stored once, so today's published definitions do not judge it.
  bool restores = false;
  // Storage sets this once it has checked the records.
  Readability readability = Readability::kUnknown;
  std::optional<RecordPatch> patch{};
  // Entities to add to the column, whoever has it. `read` does not count.
  std::optional<Array> delivery{};
  // For a patch or a delivery, storage lists here the records that stay beside `records`.
  std::vector<RecordId> kept{};
  // Storage sets the revision that it compared with, and the records that are as they were then.
  uint64_t compared = 0;
  std::set<RecordId> same{};
  std::string player_name{};   // storage sets this too
  bool beside_claims = false;  // and this, for a file that no claim covers

  bool deletes() const { return records.empty() && !edit && !rewrite && !patch && !delivery; }
};

struct CommitRequest {
  std::string author;
  std::vector<Write> writes;
  // A commit with the id of one that was applied is not applied again. Zero: it has none.
  Uuid id{};
  LeaseId lease{};
  uint64_t sequence = 0;  // with a lease: above that of each earlier commit
  std::vector<Address> release{};
  std::optional<JobStep> job{};
  bool large = false;  // it has the higher limits
};

// What writes count for against the limits of a commit. A deletion is one record.
struct CommitSize {
  size_t bytes = 0;
  size_t records = 0;

  void Add(const Write& write);
  absl::Status Check(bool large = false) const;
  bool Exceeds(const CommitSize& limit) const {
    return bytes > limit.bytes || records > limit.records;
  }
};

// For imports and jobs: small enough that a game's commits never wait long behind one.
inline constexpr CommitSize kBatchSize{size_t{1} << 20, 2000};

class RecordStore : public RecordReader {
 public:
  // RecordReader's four calls, as of a revision. With a revision of zero they read what is there
  // now; with one that history no longer has they fail with OUT_OF_RANGE.
  virtual absl::StatusOr<Revision> LoadAsOf(Revision as_of, const Selection& selection,
                                            const std::stop_token& stop, const Sink& sink) = 0;
  virtual absl::StatusOr<Listing> ListAsOf(Revision as_of, const ListRequest& request) = 0;
  virtual absl::StatusOr<UniverseInfo> DescribeAsOf(Revision as_of) = 0;
  virtual absl::StatusOr<FoundPlayers> FindPlayersAsOf(Revision as_of,
                                                       const PlayerQuery& query) = 0;

  absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                const Sink& sink) final {
    return LoadAsOf({}, selection, stop, sink);
  }
  absl::StatusOr<Listing> List(const ListRequest& request) final { return ListAsOf({}, request); }
  absl::StatusOr<UniverseInfo> Describe() final { return DescribeAsOf({}); }
  absl::StatusOr<FoundPlayers> FindPlayers(const PlayerQuery& query) final {
    return FindPlayersAsOf({}, query);
  }

  virtual absl::StatusOr<Point> Resolve(const ResolveRequest& request) = 0;
  virtual absl::Status Release(uint64_t hold) = 0;
  virtual absl::StatusOr<SnapshotInfo> CreateSnapshot(const SnapshotRequest& request) = 0;
  virtual absl::StatusOr<std::vector<SnapshotInfo>> ListSnapshots() = 0;

  // Atomic, and durable on return. A commit that changes nothing makes no new revision.
  virtual absl::StatusOr<Revision> Commit(CommitRequest request, const std::stop_token& stop) = 0;
  absl::StatusOr<Revision> Commit(CommitRequest request) { return Commit(std::move(request), {}); }

  virtual absl::StatusOr<Revision> CreateWorld(const WorldInfo& world,
                                               const std::string& author) = 0;
  virtual absl::StatusOr<Revision> MarkWorld(const std::string& name, bool incomplete,
                                             const std::string& author) = 0;
  // Sets WorldOrigin::world.
  virtual absl::StatusOr<Revision> IdentifyWorld(const std::string& name, uint64_t identity,
                                                 const std::string& author) = 0;
  virtual absl::StatusOr<Revision> DeleteWorld(const std::string& name, const std::string& author,
                                               bool forget) = 0;
  virtual absl::StatusOr<Revision> ForkWorld(const ForkRequest& request) = 0;

  // Stores a new job, or takes up the unfinished one that has its id or its order, as the next run.
  // Called again by that run, it stores the lease. Until the job has changed something, its
  // `before` moves to now.
  virtual absl::StatusOr<Job> BeginJob(const Job& job) = 0;
  // Takes its state, its report and an import's time and point, and ends its lease. A run of 0 ends
  // any run.
  virtual absl::StatusOr<Job> EndJob(const Job& job) = 0;
  // The latest that finished and took that world, without its worlds and groups.
  virtual absl::StatusOr<std::optional<Job>> LastImport(const std::string& world) = 0;

  // A call with a lease that has ended is ABORTED.
  virtual absl::StatusOr<LeaseId> OpenLease(const LeaseRequest& request,
                                            const std::stop_token& stop) = 0;
  // Waits until the status has a version other than `known`, or for a third of the lease's time.
  virtual absl::StatusOr<LeaseStatus> RenewLease(LeaseId lease, uint64_t known,
                                                 const std::stop_token& stop) = 0;
  virtual absl::Status CloseLease(LeaseId lease) = 0;
  // As Load. The status of a target that another lease has is ABORTED.
  virtual absl::StatusOr<Revision> Claim(const ClaimRequest& request, const std::stop_token& stop,
                                         const Sink& sink) = 0;
  virtual absl::StatusOr<ClaimPage> ListClaims(const ClaimPageRequest& request) = 0;
  // Returns how many claims that ended.
  virtual absl::StatusOr<uint64_t> Revoke(const RevokeRequest& request) = 0;

  virtual absl::StatusOr<ShareUpdate> Share(ShareRequest request, const std::stop_token& stop) = 0;

  // These two go on until `stop`, or a failure.
  virtual std::unique_ptr<ViewStream> WatchViews(const std::stop_token& stop) = 0;
  virtual absl::Status WatchTicking(const TickingQuery& query, const std::stop_token& stop,
                                    const std::function<absl::Status(TickingUpdate)>& sink) = 0;

  virtual absl::Status Publish(const std::vector<PublishedComponent>& components) = 0;
  virtual absl::StatusOr<std::vector<PublishedComponent>> ListPublished() = 0;

  virtual absl::StatusOr<Settings> ReadSettings() = 0;
  // Tokens are taken only if there are none, and repositories are added.
  virtual absl::Status RestoreSettings(const Settings& settings) = 0;
  virtual absl::Status NoteRepository(uint64_t place) = 0;
  virtual absl::Status NoteOutcome(const Outcome& outcome) = 0;
};

}  // namespace worldkeep
