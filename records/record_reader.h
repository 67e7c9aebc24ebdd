// A universe as packed records, for reading: as it is now, as it was, or as a backup has it. Calls
// block, and threads may share a reader.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "games/traits/traits.h"
#include "records/stored_object.h"
#include "util/wall_time.h"
#include "worldkeep/chunks/streams.h"

namespace worldkeep {

inline constexpr size_t kMaxLoadAddresses = 65'536;

struct AreaSelection {
  std::string world;
  Area area;
  std::optional<ColumnPos> centre{};  // the middle of the area, if none
};

using Selection = std::variant<std::vector<Address>, AreaSelection>;

// In the order of loading. Fails on a selection beyond the limits.
absl::StatusOr<std::vector<Address>> AddressesOf(Selection selection);

// Says that an object came from an import, so that the next one can tell what changed where.
struct ImportMark {
  uint64_t save = 0;     // which save; never 0
  uint64_t content = 0;  // a hash of the object as the save had it

  // In place of a hash, on a deletion: the save has something there that could not be read.
  static constexpr uint64_t kUnreadable = UINT64_MAX;

  friend bool operator==(const ImportMark&, const ImportMark&) = default;
};

// Listings are in the order of these keys, and a page is the key to go on from. They are stored,
// and released clients make pages of them, so they cannot change.
std::string ListingKey(const Address& address);
// The inverse, less the owner and a resource's name.
Address AddressOfListingKey(ObjectKind kind, std::string_view key);

struct ListRequest {
  ObjectKind kind = ObjectKind::kColumn;
  std::string owner;
  std::optional<Area> area{};
  std::string page{};
  bool include_deleted = false;
};

// Identifies one state of an object within its universe. Forks and renames do not change it.
struct Stamp {
  uint32_t owner = 0;  // the id of the world or group in which it was written; 0 if not known
  uint64_t revision = 0;

  friend bool operator==(const Stamp&, const Stamp&) = default;
};

struct ListedObject {
  Address address;
  Revision revision{};
  std::optional<ImportMark> imported{};
  bool edited = false;   // since it was imported or first written
  bool deleted = false;  // after an import; only with include_deleted
  bool damaged = false;  // its head is, so that only the address is known
  bool unread = false;   // it is known to have parts that cannot be read
  Stamp stamp{};

  // No import has ever been able to read it. It counts as damaged.
  bool never_read() const {
    return damaged && imported && imported->content == ImportMark::kUnreadable;
  }
};

struct Listing {
  std::vector<ListedObject> objects;
  std::vector<std::string> gaps;  // key ranges in which damage may hide objects
  std::string next_page;
};

// The game gives this to the name of each instance, a world that it makes for one visit.
inline constexpr std::string_view kInstancePrefix = "instance-";

// Where an imported world came from.
struct WorldOrigin {
  uint64_t world = 0;  // tells the world of one save from that of another; 0 if not imported
  uint64_t save = 0;   // 0 if it came without a universe
  std::string group;   // that of the players who came with it
  std::string name{};  // in the save; empty if release 1.0.0 imported it
  std::string game{};  // as in games::Traits

  // Whether it was imported, is a copy of one that was, or was made for a game that has saves.
  bool is_of_save() const { return world != 0 || !group.empty() || !name.empty() || !game.empty(); }
  // The origin of a copy of the world `original`. No later import updates a copy.
  WorldOrigin OfCopy(const std::string& original) const {
    return {0, 0, group, name.empty() && is_of_save() ? original : name, game};
  }
};

struct WorldInfo {
  std::string name;
  bool incomplete = false;  // an import or a restore has started and not finished
  WorldOrigin origin{};
  // The rest is storage's to set.
  uint32_t id = 0;  // stays when the world is renamed, and is never reused
  std::string forked_from{};
  bool temporary = false;
  std::optional<WallTime> ends{};  // the age limit of a temporary world
  std::string unreadable{};        // in the past: why nothing of it can be read

  // The sections that it can hold. One that came from a save has to fit in one again.
  Heights heights() const { return origin.is_of_save() ? traits().heights : Heights(); }
  const games::Traits& traits() const { return games::TraitsOf(origin.game); }
};

// A job that has begun and not ended.
struct UnfinishedJob {
  std::string kind;
  uint64_t before = 0;  // the revision before its first change
  std::vector<std::string> worlds{};
  std::vector<std::string> groups{};
};

struct UniverseInfo {
  Revision revision;
  std::vector<WorldInfo> worlds;  // by name
  std::vector<std::string> groups;
  std::vector<UnfinishedJob> jobs{};

  // Null if there is none.
  const WorldInfo* FindWorld(std::string_view name) const;
};

// Empty if it has none.
std::string NameOfPlayer(const Document& player);

struct PlayerQuery {
  std::string player;   // a UUID, or a name in any case
  std::string group{};  // empty: all
};

struct FoundPlayers {
  static constexpr size_t kMost = 100;

  std::vector<Address> players{};  // the first, by group
  std::string unread{};            // why the first that may have that name could not be read

  // For a UUID, it is given only players that have it.
  void Consider(const PlayerQuery& query, const StoredObject& player);
};

class RecordReader {
 public:
  // A failure ends the load.
  using Sink = std::function<absl::Status(StoredObject)>;

  virtual ~RecordReader() = default;

  // Gives `sink` every selected object in turn, as of one revision, which it returns.
  virtual absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                        const Sink& sink) = 0;
  // Columns come region by region: all of one square of 32 x 32 before any of the next.
  virtual absl::StatusOr<Listing> List(const ListRequest& request) = 0;
  virtual absl::StatusOr<UniverseInfo> Describe() = 0;
  // By default it reads every player to find a name.
  virtual absl::StatusOr<FoundPlayers> FindPlayers(const PlayerQuery& query);

  absl::StatusOr<StoredObject> LoadOne(const Address& address, const std::stop_token& stop = {});
  absl::StatusOr<std::vector<StoredObject>> LoadEach(std::vector<Address> addresses);
  // Gives `visit` every page of a listing. A failure ends it.
  absl::Status ListAll(ListRequest request, const std::function<absl::Status(Listing)>& visit);
  absl::StatusOr<uint64_t> Count(ListRequest request);
  // Gives `sink` every listed object that is still there, and adds the listing's gaps to `gaps`.
  // Of a universe that changes, each page is as of a revision of its own.
  absl::Status LoadAll(ListRequest request, std::vector<std::string>& gaps, const Sink& sink);
};

}  // namespace worldkeep
