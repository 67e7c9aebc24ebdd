// Create: making a backup.
#include "absl/container/flat_hash_set.h"
#include "worldkeep/chunks/internal/history/past_reader.h"
#include "worldkeep/chunks/internal/history/scope_walk.h"
#include "worldkeep/chunks/internal/packing.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/backup/backup.h"
#include "worldkeep/storage/backup/repository.h"
#include "worldkeep/storage/backup/tree.h"

namespace worldkeep::backup {
namespace {

class Creator {
 public:
  Creator(RecordStore& store, PastReader& source, const Repository& repository, Packs& packs,
          const CreateOptions& options, CreateReport& report)
      : store_(store),
        source_(source),
        repository_(repository),
        packs_(packs),
        options_(options),
        report_(report) {}

  absl::Status Run(const std::vector<ScopePart>& parts) {
    for (size_t i = 0; options_.progress && i < parts.size(); ++i) {
      WK_ASSIGN_OR_RETURN(const uint64_t count, source_.Count(parts[i].list));
      total_ += count;
    }
    for (const ScopePart& part : parts) WK_RETURN_IF_ERROR(AddTree(part.list));
    return packs_.Flush();
  }

 private:
  // That of the newest backup from this same line of commits, whose revisions tell what has not
  // changed.
  BlobId EarlierRoot(const ListRequest& request) const {
    const std::vector<Manifest>& backups = repository_.backups();
    for (auto each = backups.rbegin(); each != backups.rend() && !options_.thorough; ++each) {
      const Manifest::Tree* tree = each->FindTree(request.kind, request.owner);
      if (tree == nullptr || each->revision.epoch != report_.manifest.revision.epoch) continue;
      const absl::StatusOr<Point> point = store_.Resolve({When(each->revision.number)});
      return point.ok() && point->time == each->committed ? tree->root : BlobId();
    }
    return {};
  }

  absl::Status AddTree(ListRequest request) {
    Manifest::Tree tree{request.kind, request.owner};
    TreeReader earlier(packs_, EarlierRoot(request), request.kind);
    TreeWriter writer(std::bind_front(&Creator::Store, this));
    request.include_deleted = true;
    WK_RETURN_IF_ERROR(source_.ListAll(request, [&](const Listing& listing) {
      tree.has_gaps = tree.has_gaps || !listing.gaps.empty();
      report_.left_out.insert(report_.left_out.end(), listing.gaps.begin(), listing.gaps.end());
      return AddPage(listing.objects, earlier, writer);
    }));
    WK_ASSIGN_OR_RETURN(tree.root, writer.Finish());
    report_.manifest.trees.push_back(std::move(tree));
    return absl::OkStatus();
  }

  absl::Status AddPage(const std::vector<ListedObject>& objects, TreeReader& earlier,
                       TreeWriter& writer) {
    if (options_.stop.stop_requested()) return absl::CancelledError("the backup was stopped");
    std::vector<TreeEntry> entries;
    std::vector<size_t> changed;
    std::vector<Address> addresses;
    for (const ListedObject& object : objects) {
      TreeEntry& entry = entries.emplace_back(TreeEntry{ListingKey(object.address), {}, object});
      if (object.deleted) continue;
      const TreeEntry* old = earlier.Seek(entry.key).value_or(nullptr);
      if (old != nullptr && old->key == entry.key && !object.damaged &&
          old->object.revision.number == object.revision.number && HasObject(old->id)) {
        entry.id = old->id;
        Count(object.address);
      } else {
        changed.push_back(entries.size() - 1);
        addresses.push_back(object.address);
      }
    }
    size_t next = 0;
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
                   ? Damaged("{}: {}: {}", object.address.ToString(), record.id.ToString(),
                             MessageOf(id.status()))
                   : id.status();
      if (id.ok()) records.emplace_back(record.id, *id);
    }
    if (absl::IsDataLoss(status)) {
      // It is listed all the same, so that a restore does not take it for absent.
      entry.object.damaged = true;
      report_.left_out.push_back(MessageOf(status));
      return absl::OkStatus();
    }
    WK_RETURN_IF_ERROR(status);
    WK_ASSIGN_OR_RETURN(entry.id, Store(BlobKind::kObject, EncodeRecords(records)));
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
    const absl::StatusOr<RecordList> records = ReadRecords(packs_, id);
    return records.ok() && std::ranges::all_of(*records, [this](const auto& each) {
             return packs_.Has(each.second);
           });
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

  RecordStore& store_;
  PastReader& source_;
  const Repository& repository_;
  Packs& packs_;
  const CreateOptions& options_;
  CreateReport& report_;
  absl::flat_hash_set<BlobId> whole_;
  uint64_t total_ = 0;
};

// Backups must not go on standing still, unnoticed, at the start of a job that nobody finishes.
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

}  // namespace

absl::StatusOr<CreateReport> Create(RecordStore& store, const std::filesystem::path& path,
                                    const CreateOptions& options) {
  const Scope scope{options.world};
  WK_ASSIGN_OR_RETURN(const auto source, PastReader::Open(store, options.when, scope));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, source->Describe());
  CreateReport report{{.time = source->point().time,
                       .revision = universe.revision,
                       .only_world = options.world,
                       .groups = scope.GroupsOf(universe)},
                      source->remarks()};
  Manifest& manifest = report.manifest;
  manifest.notes = source->remarks();
  WK_ASSIGN_OR_RETURN(const Point point, store.Resolve({When(universe.revision.number)}));
  manifest.committed = point.time;
  if (!manifest.notes.empty()) WK_RETURN_IF_ERROR(NoteStaleJobs(store, universe, report));
  std::vector<std::string> worlds;
  for (const std::string& name : scope.WorldsOf(universe)) {
    const WorldInfo& world = *universe.FindWorld(name);
    if (world.incomplete) {
      report.left_out.push_back(
          fmt::format("world \"{}\" is incomplete; finish its import or restore", name));
    } else {
      worlds.push_back(name);
      manifest.worlds.push_back({name, false, world.origin});
    }
  }
  if (worlds.empty() && !report.left_out.empty()) return Refused("{}", report.left_out.front());
  if (worlds.empty() && !options.world.empty())
    return Refused("there is no world \"{}\", or it is temporary", options.world);
  if (worlds.empty() && manifest.groups.empty()) return Refused("there is nothing to back up");

  WK_ASSIGN_OR_RETURN(const auto repository, Repository::Open(path, Repository::Access::kCreate));
  for (const std::string& fault : repository->faults())
    report.remarks.push_back(fault + "; run `backup verify`");
  WK_ASSIGN_OR_RETURN(Packs * packs, repository->OpenPacks());
  WK_RETURN_IF_ERROR(Creator(store, *source, *repository, *packs, options, report)
                         .Run(PartsOf(scope, worlds, manifest.groups)));
  manifest.left_out = std::ssize(report.left_out);
  manifest.added_bytes = static_cast<int64_t>(packs->added_bytes());
  WK_RETURN_IF_ERROR(repository->Add(manifest));
  return report;
}

}  // namespace worldkeep::backup
