// Create: making a backup.
#include <map>
#include <ranges>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "backup/backup.h"
#include "backup/repository.h"
#include "backup/tree.h"
#include "compare/past_reader.h"
#include "compare/scope_walk.h"
#include "records/packing.h"
#include "util/errors.h"

namespace worldkeep::backup {
namespace {

template <class Roots>
BlobId RootIn(const Roots& roots, const typename Roots::key_type& key) {
  const auto found = roots.find(key);
  return found == roots.end() ? BlobId() : found->second;
}

// Finds the objects that a repository has already, so that a backup need not read them: also those
// of a world that has been renamed, and those that a fork inherits.
class Earlier {
 public:
  // The trees are of this same line of commits, newest first.
  Earlier(const Packs& packs, const std::vector<Manifest::Tree>& trees) : packs_(packs) {
    for (const Manifest::Tree& tree : trees) {
      by_name_.try_emplace({tree.kind, tree.owner}, tree.root);
      if (tree.world_id != 0) by_id_.try_emplace({tree.kind, tree.world_id}, tree.root);
    }
  }

  // Goes before the objects of each tree. `world` is null for a group.
  void Begin(const ListRequest& request, const WorldInfo* world) {
    kind_ = request.kind;
    namesake_ = RootIn(by_name_, {kind_, request.owner});
    own_ = world == nullptr ? BlobId() : RootIn(by_id_, {kind_, world->id});
    parent_ = world == nullptr ? BlobId() : RootIn(by_name_, {kind_, world->forked_from});
    readers_.clear();
  }

  // The blob of the object as it is listed.
  std::optional<BlobId> Find(const TreeEntry& entry) {
    const ListedObject& object = entry.object;
    if (object.damaged) return std::nullopt;
    if (const auto found = remembered_.find(SharedOf(entry)); found != remembered_.end())
      return found->second;
    for (const BlobId& root :
         {namesake_, own_, parent_, RootIn(by_id_, {kind_, object.stamp.owner})}) {
      if (IsNone(root)) continue;
      TreeReader& reader = readers_.try_emplace(root, packs_, root, kind_).first->second;
      const TreeEntry* old = reader.Seek(entry.key).value_or(nullptr);
      if (old == nullptr || old->key != entry.key || IsNone(old->id)) continue;
      // Format 1 has no stamps, and a revision counts only under one name.
      const bool stamped = object.stamp.owner != 0 && old->object.stamp.owner != 0;
      if (stamped ? old->object.stamp == object.stamp
                  : root == namesake_ && old->object.revision.number == object.revision.number)
        return old->id;
    }
    return std::nullopt;
  }

  // For an object that had to be read, and that other worlds may share.
  void Remember(const TreeEntry& entry) {
    if (entry.object.stamp.owner != 0 && !IsNone(entry.id)) remembered_[SharedOf(entry)] = entry.id;
  }

 private:
  using Shared = std::tuple<ObjectKind, std::string, uint32_t, uint64_t>;  // a key and a stamp

  Shared SharedOf(const TreeEntry& entry) const {
    return {kind_, entry.key, entry.object.stamp.owner, entry.object.stamp.revision};
  }

  const Packs& packs_;
  std::map<std::pair<ObjectKind, std::string>, BlobId> by_name_;
  std::map<std::pair<ObjectKind, uint32_t>, BlobId> by_id_;
  absl::flat_hash_map<Shared, BlobId> remembered_;
  // These are of the tree at hand.
  ObjectKind kind_ = ObjectKind::kColumn;
  BlobId namesake_{};
  BlobId own_{};
  BlobId parent_{};
  std::map<BlobId, TreeReader> readers_;
};

class Creator {
 public:
  // `earlier` tells what has not changed. `whole` are the blobs that are known to be intact.
  Creator(PastReader& source, const std::vector<Manifest::Tree>& earlier, Packs& packs,
          absl::flat_hash_set<BlobId>& whole, const CreateOptions& options, CreateReport& report)
      : source_(source),
        earlier_(packs, earlier),
        packs_(packs),
        whole_(whole),
        options_(options),
        report_(report) {}

  absl::Status Run(const std::vector<ScopePart>& parts) {
    WK_ASSIGN_OR_RETURN(universe_, source_.Describe());
    any_forks_ = std::ranges::any_of(
        universe_.worlds, [](const WorldInfo& world) { return !world.forked_from.empty(); });
    for (size_t i = 0; options_.progress && i < parts.size(); ++i) {
      WK_ASSIGN_OR_RETURN(const uint64_t count, source_.Count(parts[i].list));
      total_ += count;
    }
    for (const ScopePart& part : parts) WK_RETURN_IF_ERROR(AddTree(part.list));
    return absl::OkStatus();
  }

 private:
  absl::Status AddTree(ListRequest request) {
    Manifest::Tree tree{request.kind, request.owner};
    const WorldInfo* world = InWorld(request.kind) ? universe_.FindWorld(request.owner) : nullptr;
    if (world != nullptr) tree.world_id = world->id;
    earlier_.Begin(request, world);
    TreeWriter writer(std::bind_front(&Creator::Store, this));
    request.include_deleted = true;
    WK_RETURN_IF_ERROR(source_.ListAll(request, [&](const Listing& listing) {
      tree.has_gaps = tree.has_gaps || !listing.gaps.empty();
      report_.left_out.insert(report_.left_out.end(), listing.gaps.begin(), listing.gaps.end());
      return AddPage(listing.objects, writer);
    }));
    WK_ASSIGN_OR_RETURN(tree.root, writer.Finish());
    report_.manifest.trees.push_back(std::move(tree));
    return absl::OkStatus();
  }

  absl::Status AddPage(const std::vector<ListedObject>& objects, TreeWriter& writer) {
    if (options_.stop.stop_requested()) return absl::CancelledError("the backup was stopped");
    std::vector<TreeEntry> entries;
    std::vector<size_t> changed;
    std::vector<Address> addresses;
    for (const ListedObject& object : objects) {
      TreeEntry& entry = entries.emplace_back(TreeEntry{ListingKey(object.address), {}, object});
      if (object.deleted) continue;
      if (const std::optional<BlobId> old = earlier_.Find(entry); old && HasObject(*old)) {
        entry.id = *old;
        Count(object.address);
      } else {
        changed.push_back(entries.size() - 1);
        addresses.push_back(object.address);
      }
    }
    size_t next = 0;
    if (!addresses.empty())
      WK_RETURN_IF_ERROR(source_
                             .Load(std::move(addresses), options_.stop,
                                   [&](const StoredObject& object) {
                                     return AddObject(object, entries[changed.at(next++)]);
                                   })
                             .status());
    if (next != changed.size())
      return absl::InternalError("the load did not answer for each object");
    for (TreeEntry& entry : entries) WK_RETURN_IF_ERROR(writer.Add(std::move(entry)));
    return absl::OkStatus();
  }

  absl::Status AddObject(const StoredObject& object, TreeEntry& entry) {
    absl::Status status = object.status;
    RecordList records;
    for (size_t i = 0; status.ok() && i < object.records.size(); ++i) {
      const Record& record = object.records[i];
      const absl::StatusOr<BlobId> id = Store(BlobKind::kRecord, record.payload);
      status = absl::IsInvalidArgument(id.status())
                   ? DataLoss("{}: {}: {}", object.address.ToString(), record.id.ToString(),
                              MessageOf(id.status()))
                   : id.status();
      if (id.ok()) records.emplace_back(record.id, *id);
    }
    if (absl::IsDataLoss(status) || absl::IsPermissionDenied(status)) {
      // It is listed all the same, so that a restore does not take it for absent.
      entry.object.damaged = true;
      report_.left_out.push_back(MessageOf(status));
      return absl::OkStatus();
    }
    WK_RETURN_IF_ERROR(status);
    WK_ASSIGN_OR_RETURN(entry.id, Store(BlobKind::kObject, EncodeRecords(records)));
    if (any_forks_ && object.address.in_world()) {
      whole_.insert(entry.id);
      earlier_.Remember(entry);
    }
    Count(object.address);
    return absl::OkStatus();
  }

  void Count(const Address& address) {
    Manifest& manifest = report_.manifest;
    ++(address.is_resource()                 ? manifest.resources
       : address.kind == ObjectKind::kColumn ? manifest.columns
                                             : manifest.players);
    if (options_.progress)
      options_.progress(manifest.columns + manifest.players + manifest.resources, total_);
  }

  bool HasObject(const BlobId& id) {
    if (whole_.contains(id)) return true;
    const absl::StatusOr<RecordList> records = ReadRecords(packs_, id);
    return records.ok() &&
           std::ranges::all_of(*records,
                               [this](const auto& each) { return packs_.Has(each.second); }) &&
           whole_.insert(id).second;
  }

  absl::StatusOr<BlobId> Store(BlobKind kind, std::string_view blob) {
    WK_ASSIGN_OR_RETURN(const BlobId id, IdOf(kind, blob));
    // Trees and lists are small, and much hangs on each, so they are always read.
    const bool checked = options_.thorough || kind != BlobKind::kRecord;
    if (whole_.contains(id) || (packs_.Has(id) && (!checked || packs_.Read(id, kind).ok())))
      return id;
    if (checked) whole_.insert(id);
    WK_ASSIGN_OR_RETURN(
        const std::optional<std::string> dense,
        options_.dense&& kind == BlobKind::kRecord ? RepackDense(blob) : std::nullopt);
    WK_RETURN_IF_ERROR(packs_.Add(id, dense ? *dense : blob));
    return id;
  }

  PastReader& source_;
  UniverseInfo universe_;
  bool any_forks_ = false;
  Earlier earlier_;
  Packs& packs_;
  absl::flat_hash_set<BlobId>& whole_;
  const CreateOptions& options_;
  CreateReport& report_;
  uint64_t total_ = 0;
};

// Those of the newest backups from this same line of commits, newest first.
std::vector<Manifest::Tree> EarlierTrees(RecordStore& store, const Repository& repository,
                                         uint64_t epoch) {
  std::vector<Manifest::Tree> trees;
  for (const auto& each : std::views::reverse(repository.backups())) {
    if (each.revision.epoch != epoch) continue;
    const absl::StatusOr<Point> point = store.Resolve({When(each.revision.number)});
    if (!point.ok() || point->time != each.committed) break;
    trees.insert(trees.end(), each.trees.begin(), each.trees.end());
    if (each.only_world.empty()) break;
  }
  return trees;
}

// Null unless the newest backup of everything has it.
const Manifest::Point* EarlierPoint(const Repository& repository, uint64_t epoch,
                                    const SnapshotInfo& snapshot) {
  for (const auto& each : std::views::reverse(repository.backups())) {
    if (each.revision.epoch != epoch || each.points.empty()) continue;
    const auto found = std::ranges::find_if(each.points, [&](const Manifest::Point& point) {
      const SnapshotInfo& had = point.snapshot;
      return had.name == snapshot.name && had.revision == snapshot.revision &&
             had.time == snapshot.time;
    });
    return found == each.points.end() ? nullptr : &*found;
  }
  return nullptr;
}

// Empty if it can be backed up.
std::string WhyLeftOut(const WorldInfo& world) {
  if (!world.incomplete || !world.unreadable.empty()) return world.unreadable;
  return fmt::format("world \"{}\" is incomplete; finish its import or restore", world.name);
}

// Adds the snapshots, and the restore points that outlast history. Each is read against the one
// after it.
absl::Status AddPoints(RecordStore& store, const Repository& repository, Packs& packs,
                       absl::flat_hash_set<BlobId>& whole, CreateOptions options,
                       CreateReport& report) {
  Manifest& manifest = report.manifest;
  options.progress = nullptr;
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> all, store.ListSnapshots());
  for (const auto& snapshot : std::views::reverse(all)) {
    if ((snapshot.expires && !snapshot.pinned) || snapshot.revision > manifest.revision.number)
      continue;
    const Manifest::Point* had = EarlierPoint(repository, manifest.revision.epoch, snapshot);
    if (had != nullptr && !options.thorough && repository.faults().empty()) {
      manifest.points.push_back(*had);
      continue;
    }
    const auto source = PastReader::Open(store, When(snapshot.revision));
    if (absl::IsOutOfRange(source.status())) continue;  // it has just gone
    WK_RETURN_IF_ERROR(source.status());
    WK_ASSIGN_OR_RETURN(const UniverseInfo then, (*source)->Describe());
    Manifest::Point point{snapshot, {}, then.groups};
    std::vector<std::string> worlds;
    std::set<std::string> only;
    if (snapshot.worlds) only = {snapshot.worlds->begin(), snapshot.worlds->end()};
    for (const WorldInfo& world : then.worlds) {
      if (snapshot.worlds && !only.contains(world.name)) continue;
      if (const std::string fault = WhyLeftOut(world); !fault.empty()) {
        report.notes.push_back(fmt::format("in {}, {}", snapshot.name, fault));
        continue;
      }
      worlds.push_back(world.name);
      point.worlds.push_back({world.name, false, world.origin});
    }
    WK_RETURN_IF_ERROR(packs.Flush());  // so that the trees before can be read
    CreateReport own;
    WK_RETURN_IF_ERROR(
        Creator(**source, manifest.points.empty() ? manifest.trees : manifest.points.back().trees,
                packs, whole, options, own)
            .Run(PartsOf({}, worlds, point.groups)));
    if (!own.left_out.empty() && snapshot.revision != manifest.revision.number)
      report.notes.push_back(fmt::format("in {}, {} could not be read: {}", snapshot.name,
                                         own.left_out.size(), own.left_out.front()));
    point.trees = std::move(own.manifest.trees);
    manifest.points.push_back(std::move(point));
  }
  std::ranges::reverse(manifest.points);
  return absl::OkStatus();
}

// A backup of the past takes its place among those of its time.
int64_t SequenceFor(const Repository& repository, const Manifest& manifest, bool of_now) {
  int64_t sequence = 0;
  for (const Manifest& each : repository.backups()) {
    const bool is_later = each.revision.epoch == manifest.revision.epoch &&
                          each.revision.number > manifest.revision.number;
    if (!of_now && is_later) return each.sequence;
    sequence = each.sequence;
  }
  return sequence + 1;
}

// A job that nobody finishes holds every backup at its start, which must not go unnoticed.
absl::Status NoteStaleJobs(RecordStore& store, const UniverseInfo& universe, CreateReport& report) {
  for (const UnfinishedJob& job : universe.jobs) {
    const absl::StatusOr<Point> began = store.Resolve({When(job.before + 1)});
    if (!absl::IsOutOfRange(began.status())) WK_RETURN_IF_ERROR(began.status());
    if (began.ok() && began->time > report.manifest.time - std::chrono::hours(1)) continue;
    report.left_out.push_back(
        fmt::format("all since revision {} that the unfinished {} concerns; see `worldkeep jobs`",
                    job.before, job.kind));
  }
  return absl::OkStatus();
}

absl::StatusOr<CreateReport> MakeBackup(RecordStore& store, const std::filesystem::path& path,
                                        const CreateOptions& options) {
  const Scope scope{options.world};
  WK_ASSIGN_OR_RETURN(const auto source, PastReader::Open(store, options.when, scope));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, source->Describe());
  CreateReport report{{.time = source->point().time,
                       .revision = universe.revision,
                       .only_world = options.world,
                       .groups = scope.GroupsOf(universe)},
                      source->notes()};
  Manifest& manifest = report.manifest;
  manifest.notes = source->notes();
  WK_ASSIGN_OR_RETURN(const Point point, store.Resolve({When(universe.revision.number)}));
  manifest.committed = point.time;
  if (!manifest.notes.empty()) WK_RETURN_IF_ERROR(NoteStaleJobs(store, universe, report));
  std::vector<std::string> worlds;
  for (const std::string& name : scope.WorldsOf(universe)) {
    const WorldInfo& world = *universe.FindWorld(name);
    if (std::string fault = WhyLeftOut(world); !fault.empty()) {
      report.left_out.push_back(std::move(fault));
    } else {
      worlds.push_back(name);
      manifest.worlds.push_back({name, false, world.origin});
    }
  }
  if (worlds.empty() && manifest.groups.empty() && !report.left_out.empty())
    return FailedPrecondition("{}", report.left_out.front());
  if (worlds.empty() && !options.world.empty())
    return FailedPrecondition("there is no world \"{}\", or it is temporary", options.world);
  if (worlds.empty() && manifest.groups.empty())
    return FailedPrecondition("there is nothing to back up");

  WK_ASSIGN_OR_RETURN(manifest.settings, store.ReadSettings());
  WK_ASSIGN_OR_RETURN(manifest.definitions, store.ListPublished());
  const uint64_t place = Repository::PlaceOf(path);
  const bool known = std::ranges::count(manifest.settings.repositories, place) > 0;
  if (known && !Repository::IsOne(path)) {
    return FailedPrecondition(
        "the backup repository {0} is gone; mount its disk, or start a new one with `worldkeep "
        "backup init {0}`",
        path.string());
  }
  WK_ASSIGN_OR_RETURN(const auto repository, Repository::Open(path, Repository::Access::kCreate));
  if (!known) store.NoteRepository(place).IgnoreError();  // a full disk must not stop a backup
  for (const std::string& fault : repository->faults())
    report.notes.push_back(fault + "; run `backup verify`");
  WK_ASSIGN_OR_RETURN(Packs * packs, repository->OpenPacks());
  const std::vector<Manifest::Tree> earlier =
      options.thorough ? std::vector<Manifest::Tree>()
                       : EarlierTrees(store, *repository, universe.revision.epoch);
  absl::flat_hash_set<BlobId> whole;
  WK_RETURN_IF_ERROR(Creator(*source, earlier, *packs, whole, options, report)
                         .Run(PartsOf(scope, worlds, manifest.groups)));
  if (options.world.empty())
    WK_RETURN_IF_ERROR(AddPoints(store, *repository, *packs, whole, options, report));
  WK_RETURN_IF_ERROR(packs->Flush());
  manifest.scheduled = options.scheduled;
  manifest.sequence = SequenceFor(*repository, manifest, options.when == When());
  manifest.left_out = std::ssize(report.left_out);
  manifest.added_bytes = static_cast<int64_t>(packs->added_bytes());
  WK_RETURN_IF_ERROR(repository->Add(manifest));
  return report;
}

}  // namespace

absl::StatusOr<CreateReport> Create(RecordStore& store, const std::filesystem::path& path,
                                    const CreateOptions& options) {
  absl::StatusOr<CreateReport> made = MakeBackup(store, path, options);
  if (!options.stop.stop_requested()) {
    store
        .NoteOutcome(Outcome::Of(Outcome::Task::kBackup, path, made.status(),
                                 made.ok() ? made->left_out : std::vector<std::string>()))
        .IgnoreError();
  }
  return made;
}

}  // namespace worldkeep::backup
