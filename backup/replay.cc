#include "backup/replay.h"

#include <map>
#include <set>

#include "backup/backup_reader.h"
#include "backup/tree.h"
#include "compare/scope_walk.h"
#include "util/errors.h"

namespace worldkeep::backup {
namespace {

absl::StatusOr<std::set<std::string>> SnapshotNames(RecordStore& store) {
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> all, store.ListSnapshots());
  std::set<std::string> names;
  for (const SnapshotInfo& each : all) names.insert(each.name);
  return names;
}

// Has `fill` bring the store to the point, unless one of that name is `there`.
absl::Status MakePoint(RecordStore& store, const Manifest::Point& point,
                       std::set<std::string>& there, absl::FunctionRef<absl::Status()> fill) {
  const SnapshotInfo& snapshot = point.snapshot;
  if (!there.insert(snapshot.name).second) return absl::OkStatus();
  if (snapshot.imported.empty()) {
    WK_RETURN_IF_ERROR(fill());
    return store
        .CreateSnapshot({snapshot.name, {}, snapshot.author, snapshot.worlds, snapshot.time})
        .status();
  }
  WK_ASSIGN_OR_RETURN(Job job, store.BeginJob({{Uuid::Random()},
                                               {JobKind::kImport},
                                               snapshot.author,
                                               snapshot.imported,
                                               point.groups}));
  WK_RETURN_IF_ERROR(fill());
  job.state = JobState::kDone;
  job.time = snapshot.time;
  job.point = {.partial = snapshot.partial, .name = snapshot.name};
  return store.EndJob(job).status();
}

bool AreAlike(const TreeEntry* a, const TreeEntry* b, const std::string& key) {
  return a != nullptr && b != nullptr && a->key == key && b->key == key && a->id == b->id &&
         a->object.imported == b->object.imported && a->object.edited == b->object.edited;
}

class Replayer {
 public:
  Replayer(RecordStore& store, const Packs& packs, const std::string& author)
      : store_(store), packs_(packs), author_(author) {}

  absl::Status SetObjects(const Manifest& state) {
    BackupReader reader(packs_, state);
    std::vector<Manifest::Tree> trees = state.trees;
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
    for (const std::string& group : universe.groups) {
      for (const ObjectKind kind : {ObjectKind::kPlayer, ObjectKind::kGroupResource}) {
        if (state.FindTree(kind, group) == nullptr) trees.push_back({kind, group});
      }
    }
    for (const Manifest::Tree& tree : trees) WK_RETURN_IF_ERROR(SetTree(reader, tree));
    return Flush();
  }

  // Unless it is `narrow`, the worlds that it lacks are deleted.
  absl::Status SetWorlds(const Manifest& state, bool narrow) {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
    const UniverseInfo goal{{}, state.worlds, {}};
    std::set<std::string> there;
    for (const WorldInfo& world : universe.worlds) {
      const WorldInfo* wanted = goal.FindWorld(world.name);
      if (wanted == nullptr ? narrow : wanted->origin.world == world.origin.world) {
        there.insert(world.name);
        continue;
      }
      const std::string& name = world.name;
      WK_RETURN_IF_ERROR(store_.DeleteWorld(name, author_, false).status());
      for (const ObjectKind kind : {ObjectKind::kColumn, ObjectKind::kWorldResource})
        applied_.erase({kind, name});
    }
    for (const WorldInfo& world : state.worlds) {
      if (!there.contains(world.name))
        WK_RETURN_IF_ERROR(store_.CreateWorld(world, author_).status());
    }
    return absl::OkStatus();
  }

 private:
  absl::Status SetTree(BackupReader& reader, const Manifest::Tree& tree) {
    const auto [applied, first] = applied_.try_emplace({tree.kind, tree.owner});
    if (!first && applied->second == tree.root) return absl::OkStatus();
    TreeReader before(packs_, std::exchange(applied->second, tree.root), tree.kind);
    TreeReader after(packs_, tree.root, tree.kind);
    std::vector<std::string> gaps;  // the restore that follows lists what is damaged
    return ListPairs(
        &reader, &store_, {{tree.kind, tree.owner}}, gaps, [&](const ListedPair& pair) {
          const std::string key = ListingKey(pair.address);
          if (AreAlike(before.Seek(key).value_or(nullptr), after.Seek(key).value_or(nullptr), key))
            return absl::OkStatus();
          return SetObject(reader, pair);
        });
  }

  absl::Status SetObject(BackupReader& reader, const ListedPair& pair) {
    WK_ASSIGN_OR_RETURN(StoredObject object, reader.LoadOne(pair.address));
    const bool only_mark = pair.then && pair.then->never_read();
    if (!object.status.ok() && !absl::IsNotFound(object.status) && !only_mark)
      return absl::OkStatus();
    Write write{pair.address, pair.is_there() ? pair.now->revision : Revision(),
                std::move(object.records)};
    write.imported = (pair.then ? pair.then : pair.now)->imported;
    write.edited = only_mark || (pair.then && pair.then->edited);
    write.restores = true;
    CommitSize joined = size_;
    joined.Add(write);
    if (joined.Exceeds(kBatchSize)) WK_RETURN_IF_ERROR(Flush());
    size_.Add(write);
    batch_.push_back(std::move(write));
    return absl::OkStatus();
  }

  absl::Status Flush() {
    size_ = {};
    const std::vector<Write> writes = std::exchange(batch_, {});
    absl::Status status =
        writes.empty() ? absl::OkStatus() : store_.Commit({author_, writes}).status();
    if (!absl::IsInvalidArgument(status)) return status;
    // One object is at fault. The restore that follows lists it, if the backup's own state has it.
    for (const Write& write : writes) {
      status = store_.Commit({author_, {write}}).status();
      if (!absl::IsInvalidArgument(status)) WK_RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

  RecordStore& store_;
  const Packs& packs_;
  const std::string& author_;
  std::map<std::pair<ObjectKind, std::string>, BlobId> applied_;
  std::vector<Write> batch_;
  CommitSize size_;
};

}  // namespace

bool HasEarlierPoints(const Manifest& manifest) {
  return !manifest.points.empty() &&
         manifest.points.front().snapshot.revision < manifest.revision.number;
}

absl::Status ReplayEarlierPoints(RecordStore& store, const Packs& packs, const Manifest& manifest,
                                 const std::string& author, const Progress& progress) {
  Replayer replayer(store, packs, author);
  WK_ASSIGN_OR_RETURN(std::set<std::string> there, SnapshotNames(store));
  uint64_t done = 0;
  for (const Manifest::Point& point : manifest.points) {
    if (point.snapshot.revision == manifest.revision.number) break;
    const Manifest state = manifest.At(point);
    const bool narrow = point.snapshot.worlds.has_value();
    // A world that is deleted amid an import would be taken off its list.
    WK_RETURN_IF_ERROR(replayer.SetWorlds(state, narrow));
    WK_RETURN_IF_ERROR(At(point.snapshot.name, MakePoint(store, point, there, [&] {
                            return replayer.SetObjects(state);
                          })));
    if (progress) progress(++done, manifest.points.size());
  }
  WK_RETURN_IF_ERROR(replayer.SetWorlds(manifest, false));
  return replayer.SetObjects(manifest);
}

absl::Status MakeLatestPoints(RecordStore& store, const Manifest& manifest) {
  WK_ASSIGN_OR_RETURN(std::set<std::string> there, SnapshotNames(store));
  for (const Manifest::Point& point : manifest.points) {
    if (point.snapshot.revision == manifest.revision.number)
      WK_RETURN_IF_ERROR(MakePoint(store, point, there, [] { return absl::OkStatus(); }));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep::backup
