// A universe as packed records: the seam that `storage` implements over an engine and `client` over
// gRPC. WorldStorage, import and export are written once against it.
//
// Calls block, and threads may share a store. proto/worldkeep.proto is the same interface on the
// wire, and says more about each field.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "worldkeep/chunks/column_edit.h"
#include "worldkeep/chunks/internal/lease_calls.h"
#include "worldkeep/chunks/internal/published.h"
#include "worldkeep/chunks/internal/view_calls.h"

namespace worldkeep {

inline constexpr size_t kMaxCommitBytes = size_t{32} << 20;
inline constexpr size_t kMaxCommitRecords = 10'000;

inline constexpr size_t kMaxLoadAddresses = 65'536;

struct AreaSelection {
  std::string world;
  Area area;
  std::optional<ColumnPos> centre{};  // the middle of the area, if none
};

using Selection = std::variant<std::vector<Address>, AreaSelection>;

// Says that an object came from an import, so that the next one can tell what changed where.
struct ImportMark {
  uint64_t save = 0;     // which save; never 0
  uint64_t content = 0;  // a hash of the object as the save had it

  friend bool operator==(const ImportMark&, const ImportMark&) = default;
};

struct Write {
  Address address;
  // The write is refused if the object changed after this. Zero: if the object exists.
  Revision read;
  // All of the object's records. With none, and neither of the next two, it is deleted.
  std::vector<Record> records;
  std::optional<ImportMark> imported{};
  std::optional<ColumnEdit> edit{};
  // Makes the new content from the stored, which is none if the object is absent. It cannot be
  // sent.
  std::function<absl::StatusOr<Content>(std::optional<Document>)> rewrite{};
  // In a commit with a lease, a column or a player needs that lease's claim unless this is set.
  bool unclaimed = false;

  bool deletes() const { return records.empty() && !edit && !rewrite; }
};

struct CommitRequest {
  std::string author;
  std::vector<Write> writes;
  // A commit with the id of one that was applied is not applied again. Zero: it has none.
  Uuid id{};
  LeaseId lease{};
  uint64_t sequence = 0;  // with a lease: above that of each earlier commit
  std::vector<Address> release{};
};

// What writes count for against the limits of a commit. A deletion is one record.
struct CommitSize {
  size_t bytes = 0;
  size_t records = 0;

  void Add(const Write& write);
  absl::Status Check() const;
};

struct ListRequest {
  ObjectKind kind = ObjectKind::kColumn;
  std::string owner;
  std::optional<Area> area{};
  std::string page{};
  bool include_deleted = false;
};

struct ListedObject {
  Address address;
  Revision revision{};
  std::optional<ImportMark> imported{};
  bool edited = false;   // since it was imported or first written
  bool deleted = false;  // after an import; only with include_deleted
  bool damaged = false;  // its head is, so that only the address is known
};

struct Listing {
  std::vector<ListedObject> objects;
  std::vector<std::string> gaps;  // stretches in which damage may hide objects
  std::string next_page;
};

// Where an imported world came from.
struct WorldOrigin {
  uint64_t world = 0;  // tells the world of one save from that of another; 0 if not imported
  uint64_t save = 0;   // 0 if it came without a universe
  std::string group;   // that of the players who came with it
};

struct WorldInfo {
  std::string name;
  bool incomplete = false;  // an import has started and not finished
  WorldOrigin origin{};
};

struct UniverseInfo {
  Revision revision;
  std::vector<WorldInfo> worlds;  // by name
  std::vector<std::string> groups;

  // Null if there is none.
  const WorldInfo* FindWorld(std::string_view name) const;
};

class RecordStore {
 public:
  // A failure ends the load.
  using Sink = std::function<absl::Status(StoredObject)>;

  virtual ~RecordStore() = default;

  // Gives `sink` every selected object in turn, as of one revision, which it returns.
  virtual absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                        const Sink& sink) = 0;

  // Columns come region by region: all of one square of 32 x 32 before any of the next.
  virtual absl::StatusOr<Listing> List(const ListRequest& request) = 0;

  // Atomic, and durable on return. A commit that changes nothing makes no new revision.
  virtual absl::StatusOr<Revision> Commit(CommitRequest request, const std::stop_token& stop) = 0;
  absl::StatusOr<Revision> Commit(CommitRequest request) { return Commit(std::move(request), {}); }

  virtual absl::StatusOr<UniverseInfo> Describe() = 0;
  virtual absl::StatusOr<Revision> CreateWorld(const WorldInfo& world,
                                               const std::string& author) = 0;
  virtual absl::StatusOr<Revision> MarkWorld(const std::string& name, bool incomplete,
                                             const std::string& author) = 0;
  virtual absl::StatusOr<Revision> DeleteWorld(const std::string& name,
                                               const std::string& author) = 0;

  // A call with a lease that has ended is ABORTED.
  virtual absl::StatusOr<LeaseId> OpenLease(const LeaseRequest& request,
                                            const std::stop_token& stop) = 0;
  // Waits until the news is not of the version `known`, or for a third of the lease's time.
  virtual absl::StatusOr<LeaseNews> RenewLease(LeaseId lease, uint64_t known,
                                               const std::stop_token& stop) = 0;
  virtual absl::Status CloseLease(LeaseId lease) = 0;
  // As Load. The status of a target that another lease has is ABORTED.
  virtual absl::StatusOr<Revision> Claim(const ClaimRequest& request, const std::stop_token& stop,
                                         const Sink& sink) = 0;
  virtual absl::StatusOr<ClaimPage> ListClaims(const ClaimPageRequest& request) = 0;
  // Returns how many claims that ended.
  virtual absl::StatusOr<uint64_t> Revoke(const RevokeRequest& request) = 0;

  // These two go on until `stop`, or a failure.
  virtual std::unique_ptr<ViewStream> WatchViews(const std::stop_token& stop) = 0;
  virtual absl::Status WatchTicking(const TickingQuery& query, const std::stop_token& stop,
                                    const std::function<absl::Status(TickingUpdate)>& sink) = 0;

  virtual absl::Status Publish(const std::vector<PublishedComponent>& components) = 0;

  absl::StatusOr<StoredObject> LoadOne(const Address& address, const std::stop_token& stop = {});

  // Gives `visit` every page of a listing. A failure ends it.
  absl::Status ListAll(ListRequest request, const std::function<absl::Status(Listing)>& visit);

  absl::StatusOr<uint64_t> Count(ListRequest request);

  // Gives `sink` every listed object that is still there, and adds the listing's gaps to `gaps`.
  // Each page is as of a revision of its own.
  absl::Status LoadAll(ListRequest request, std::vector<std::string>& gaps, const Sink& sink);
};

}  // namespace worldkeep
