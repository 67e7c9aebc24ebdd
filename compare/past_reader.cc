#include "compare/past_reader.h"

#include <algorithm>
#include <set>

#include "util/errors.h"

namespace worldkeep {

absl::StatusOr<std::unique_ptr<PastReader>> PastReader::Open(RecordStore& store, const When& when,
                                                             const Scope& subject) {
  std::unique_ptr<PastReader> reader(new PastReader(store));
  WK_ASSIGN_OR_RETURN(const Point point, store.Resolve({when, subject, true}));
  reader->points_.push_back(point);
  WK_ASSIGN_OR_RETURN(reader->universe_, store.DescribeAsOf(point.revision));
  if (when != When()) return reader;
  for (const UnfinishedJob& job : reader->universe_.jobs) WK_RETURN_IF_ERROR(reader->GoBefore(job));
  return reader;
}

PastReader::~PastReader() {
  for (const Point& point : points_) {
    if (point.hold != 0) store_.Release(point.hold).IgnoreError();  // else it lapses
  }
}

absl::Status PastReader::GoBefore(const UnfinishedJob& job) {
  WK_ASSIGN_OR_RETURN(const Point point, store_.Resolve({When(job.before), {}, true}));
  points_.push_back(point);
  WK_ASSIGN_OR_RETURN(const UniverseInfo before, store_.DescribeAsOf(point.revision));
  const auto go_back = [&](bool in_world, const std::string& name) {
    uint64_t& revision = earlier_.try_emplace({in_world, name}, job.before).first->second;
    revision = std::min(revision, job.before);
    notes_.push_back(fmt::format("{} \"{}\" is as of revision {}, before its unfinished {}",
                                 in_world ? "world" : "group", name, job.before, job.kind));
  };
  const std::set<std::string_view> changed(job.worlds.begin(), job.worlds.end());
  bool began_earlier = false;
  for (WorldInfo& world : universe_.worlds) {
    const WorldInfo* was = before.FindWorld(world.name);
    if (was == nullptr || was->id != world.id || !changed.contains(world.name)) continue;
    world = *was;
    began_earlier = true;
    go_back(true, world.name);
  }
  // A first import only adds players, and must not hold back those of other worlds for good.
  if (job.kind == NameOf(JobKind::kImport) && !began_earlier) return absl::OkStatus();
  for (const std::string& group : job.groups) go_back(false, group);
  return absl::OkStatus();
}

std::vector<std::string> PastReader::FollowRenames(const UniverseInfo& now, const Scope& scope) {
  std::map<uint32_t, std::string> names;
  for (const WorldInfo& world : now.worlds) names[world.id] = world.name;
  std::map<std::string, WorldInfo> worlds;
  for (const WorldInfo& world : universe_.worlds) {
    if (!names.contains(world.id)) continue;
    const std::string& name = names[world.id];
    former_names_[name] = world.name;
    (worlds[name] = world).name = name;
  }
  std::vector<std::string> hidden;
  for (const WorldInfo& world : universe_.worlds) {
    if (names.contains(world.id) || worlds.emplace(world.name, world).second ||
        !scope.Contains(Address::World(world.name)))
      continue;
    hidden.push_back(
        fmt::format("world \"{0}\" of revision {1} has been deleted, and \"{2}\" has taken its "
                    "name; `worldkeep "
                    "fork NAME --world \"{0}\" --as-of {1}` brings it back beside that",
                    world.name, point().revision.number, former_names_[world.name]));
  }
  universe_.worlds.clear();
  for (const auto& [name, world] : worlds) universe_.worlds.push_back(world);
  return hidden;
}

absl::StatusOr<FoundPlayers> PastReader::FindPlayers(const PlayerQuery& query) {
  const bool of_one_revision = earlier_.empty() || earlier_.begin()->first.first;
  return of_one_revision ? store_.FindPlayersAsOf(point().revision, query)
                         : RecordReader::FindPlayers(query);
}

const std::string& PastReader::NameThen(bool in_world, const std::string& owner) const {
  const auto found = former_names_.find(owner);
  return in_world && found != former_names_.end() ? found->second : owner;
}

Revision PastReader::RevisionOf(bool in_world, const std::string& owner) const {
  const auto found = earlier_.find({in_world, NameThen(in_world, owner)});
  return found == earlier_.end() ? point().revision
                                 : Revision{point().revision.epoch, found->second};
}

absl::StatusOr<Revision> PastReader::Load(const Selection& selection, const std::stop_token& stop,
                                          const Sink& sink) {
  WK_ASSIGN_OR_RETURN(std::vector<Address> addresses, AddressesOf(selection));
  if (addresses.empty()) return point().revision;
  const Address first = addresses.front();
  for (Address& address : addresses) {
    if (address.owner != first.owner || address.in_world() != first.in_world())
      return Invalid("a load from history is of one world or group");
    address.owner = NameThen(first.in_world(), first.owner);
  }
  return store_.LoadAsOf(RevisionOf(first.in_world(), first.owner), std::move(addresses), stop,
                         [&](StoredObject object) {
                           object.address.owner = first.owner;
                           return sink(std::move(object));
                         });
}

absl::StatusOr<Listing> PastReader::List(const ListRequest& request) {
  const bool in_world = InWorld(request.kind);
  ListRequest then = request;
  then.owner = NameThen(in_world, request.owner);
  WK_ASSIGN_OR_RETURN(Listing listing, store_.ListAsOf(RevisionOf(in_world, request.owner), then));
  for (ListedObject& object : listing.objects) object.address.owner = request.owner;
  return listing;
}

}  // namespace worldkeep
