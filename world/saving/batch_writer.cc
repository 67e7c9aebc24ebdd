#include "world/saving/batch_writer.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "chunks/column_access.h"
#include "records/record_documents.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "world/objects/value_check.h"

namespace worldkeep {
namespace {

using SaveGroup = std::vector<BatchChange*>;

// The groups of neighbouring columns follow each other, so that few columns are in two commits.
std::vector<SaveGroup> GroupsOf(SaveBatch& batch) {
  std::vector<size_t> leaders(batch.changes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&leaders](size_t each) {
    while (leaders[each] != each) each = leaders[each] = leaders[leaders[each]];
    return each;
  };
  for (const auto& [a, b] : batch.joins) leaders[leader_of(a)] = leader_of(b);
  std::vector<SaveGroup> groups(batch.changes.size());
  for (size_t i = 0; i < batch.changes.size(); ++i) {
    batch.changes[i].group = leader_of(i);
    groups[batch.changes[i].group].push_back(&batch.changes[i]);
  }
  std::erase_if(groups, std::mem_fn(&SaveGroup::empty));
  std::ranges::sort(groups, {}, [&batch](const SaveGroup& group) {
    const BatchChange& first = *group.front();
    const int object = first.to != kNoObject ? first.to : first.from;
    return std::pair(object == kNoObject ? ColumnPos() : batch.objects[object].address.column,
                     first.id);
  });
  return groups;
}

void SetOutcome(const SaveGroup& group, const absl::Status& outcome) {
  for (BatchChange* change : group) change->outcome = outcome;
}

struct ColumnChanges {
  const TerrainPatch* terrain = nullptr;
  std::set<UnitId> leaving{};
  std::vector<StoredEntity> coming{};
};

// Adds the entity records to the patch, unless they are as they were.
absl::Status PatchEntities(ColumnChanges changes, StoredColumn& column, RecordPatch& patch) {
  std::vector<StoredEntity> entities = std::move(changes.coming);
  std::ranges::copy_if(
      *column.entities, std::back_inserter(entities),
      [&](const StoredEntity& each) { return !changes.leaving.contains(each.id); });
  std::ranges::sort(entities, {}, &StoredEntity::rank);
  Array encoded;
  encoded.reserve(entities.size());
  for (const StoredEntity& each : entities) encoded.emplace_back(each.holder->Encode());
  WK_ASSIGN_OR_RETURN(std::vector<Record> records, PackEntities(std::move(encoded)));
  if (!column.entity_records || *column.entity_records != records) {
    patch.replaces_entities = column.entities->size();
    std::ranges::copy(records, std::back_inserter(patch.put));
    column.entity_bytes = UnpackedBytesOf(records);
    column.entity_records = std::make_shared<const std::vector<Record>>(std::move(records));
  }
  column.entities = std::make_shared<const std::vector<StoredEntity>>(std::move(entities));
  return absl::OkStatus();
}

// None if nothing differs from what is stored.
absl::StatusOr<std::optional<Write>> WriteOfColumn(const BatchObject& object, ColumnChanges changes,
                                                   StoredColumn& after) {
  after = object.stored;
  RecordPatch patch;
  if (changes.terrain != nullptr) {
    patch = changes.terrain->patch;
    after.terrain = changes.terrain->after;
    after.terrain_bytes = changes.terrain->bytes;
  }
  if (!changes.leaving.empty() || !changes.coming.empty())
    WK_RETURN_IF_ERROR(PatchEntities(std::move(changes), after, patch));
  if (patch.put.empty() && patch.remove.empty() && !patch.replaces_entities) return std::nullopt;
  Write write{
      .address = object.address, .read = object.revision, .records = {}, .edited = object.touched};
  if (object.stored.terrain) {
    write.patch = std::move(patch);
  } else {
    write.records = std::move(patch.put);
  }
  return write;
}

absl::StatusOr<Write> WholeWrite(const Address& address, Revision read, Document content) {
  absl::StatusOr<std::vector<Record>> records = PackObject(address.kind, std::move(content));
  WK_RETURN_IF_ERROR(At(address.ToString(), records.status()));
  return Write{address, read, *std::move(records)};
}

// A resource is stored as the fields of its one component.
Document ContentOf(const BatchChange& change) {
  Document holder = change.value->Encode();
  if (change.kind == SaveUnit::Kind::kPlayer) return holder;
  return std::move(*ComponentsOf(holder)->fields().front().value.As<Document>());
}

struct BatchCommit {
  CommitRequest request;                  // without the writes that would change nothing
  std::map<int, StoredColumn> columns{};  // by index in the objects, as they are afterwards
  std::vector<int> written{};
};

// Fails beyond the limits of a commit, which are the large ones if it is `indivisible`.
absl::StatusOr<BatchCommit> BuildCommit(const SaveBatch& batch, const SaveGroup& changes,
                                        const std::map<UnitId, TerrainPatch>& terrain,
                                        bool indivisible) {
  BatchCommit commit{{.author = {}, .writes = {}, .id = Uuid::Random()}};
  CommitSize size;
  const auto add = [&](absl::StatusOr<Write> write, int object) {
    WK_RETURN_IF_ERROR(write.status());
    size.Add(commit.request.writes.emplace_back(*std::move(write)));
    if (object != kNoObject) commit.written.push_back(object);
    return size.Check(indivisible);  // early, so that no more than one commit's worth is packed
  };
  std::map<int, ColumnChanges> columns;
  std::map<Address, Array> deliveries;
  for (const BatchChange* change : changes) {
    const Delivery* delivery = change->delivery.get();
    switch (change->kind) {
      case SaveUnit::Kind::kEntity:
        if (change->from != kNoObject) columns[change->from].leaving.insert(change->id);
        if (change->to != kNoObject)
          columns[change->to].coming.push_back({change->id, change->rank, change->value});
        if (delivery != nullptr)
          deliveries[delivery->address].emplace_back(change->value->Encode());
        break;
      case SaveUnit::Kind::kTerrain:
        columns[change->to].terrain = &terrain.at(change->id);
        break;
      case SaveUnit::Kind::kPlayer:
      case SaveUnit::Kind::kResource: {
        const BatchObject& object = batch.objects[change->to];
        WK_RETURN_IF_ERROR(
            add(WholeWrite(object.address, object.revision, ContentOf(*change)), change->to));
        if (delivery != nullptr)
          deliveries[delivery->address];  // empty: checks that the world exists
        break;
      }
      case SaveUnit::Kind::kSentLetter:
        WK_RETURN_IF_ERROR(add(WholeWrite(delivery->address, {}, delivery->content), kNoObject));
        break;
      case SaveUnit::Kind::kTakenLetter:
        WK_RETURN_IF_ERROR(add(Write{delivery->address, delivery->read, {}}, kNoObject));
        break;
    }
  }
  for (auto& [place, its] : columns) {
    const BatchObject& object = batch.objects[place];
    auto write = WriteOfColumn(object, std::move(its), commit.columns[place]);
    if (!write.ok()) return At(object.address.ToString(), write.status());
    if (*write) WK_RETURN_IF_ERROR(add(**std::move(write), place));
  }
  for (auto& [address, entities] : deliveries) {
    WK_RETURN_IF_ERROR(
        add(Write{.address = address, .read = {}, .records = {}, .delivery = std::move(entities)},
            kNoObject));
  }
  commit.request.large = !size.Check().ok();
  return commit;
}

class BatchWriter {
 public:
  BatchWriter(const BatchStorage& storage, SaveBatch& batch) : storage_(storage), batch_(batch) {}

  void Run() {
    std::vector<SaveGroup> fresh;
    std::vector<SaveGroup> suspects;
    for (SaveGroup& group : GroupsOf(batch_)) {
      if (!Prepare(group)) continue;
      (std::ranges::any_of(group, &BatchChange::suspect) ? suspects : fresh)
          .push_back(std::move(group));
    }
    WriteInCommits(fresh);
    WriteInCommits(suspects);
    if (value_refused_)
      batch_.published = storage_.records.ListPublished().value_or(batch_.published);
    std::erase_if(batch_.published, [this](const PublishedComponent& each) {
      return std::ranges::none_of(batch_.objects, [&](const BatchObject& object) {
        return each.access.Has(object.address.in_world(), object.address.owner);
      });
    });
    ReadArrivals();
  }

 private:
  // Returns whether the group can be sent.
  bool Prepare(const SaveGroup& group) {
    absl::Status unreadable;
    absl::Status unpackable;
    for (const BatchChange* change : group) {
      if (!change->value) continue;
      ForEachValue(change->id, change->kind, *change->value, change->sections,
                   [&](const Touch& at, const detail::AnyHolder& holder) {
                     unreadable.Update(CheckReadable(*at.component, holder.Encode(*at.component)));
                   });
      if (change->kind != SaveUnit::Kind::kTerrain) continue;
      const BatchObject& column = batch_.objects[change->to];
      auto patch = PatchTerrain(column.stored, *change->value, change->sections);
      if (!patch.ok()) unpackable.Update(At(column.address.ToString(), patch.status()));
      if (patch.ok()) terrain_.emplace(change->id, *std::move(patch));
    }
    for (BatchChange* change : group) change->held_back = !unreadable.ok();
    unpackable.Update(unreadable);
    SetOutcome(group, unpackable);
    return unpackable.ok();
  }

  // The records of entities are known only once they are packed, so this goes by their number.
  void WriteInCommits(std::span<const SaveGroup> groups) {
    CommitSize size;
    std::set<int> objects;
    size_t first = 0;
    for (size_t i = 0; i < groups.size();) {
      for (const BatchChange* change : groups[i]) {
        for (const int object : {change->from, change->to})
          size.records += object != kNoObject && objects.insert(object).second ? 1 : 0;
        size.records += change->delivery ? 1 : 0;
        if (change->kind != SaveUnit::Kind::kTerrain) continue;
        for (const Record& record : terrain_.at(change->id).patch.put) {
          ++size.records;
          size.bytes += record.payload.size();
        }
      }
      if (i == first || !size.Exceeds({kMaxCommitBytes / 4 * 3, kMaxCommitRecords})) {
        ++i;
        continue;
      }
      Write(groups.subspan(first, i - first));
      first = i;
      size = {};
      objects.clear();
    }
    Write(groups.subspan(first));
  }

  absl::Status CheckNotLost(const SaveGroup& group) const {
    for (const BatchChange* change : group) {
      for (const int object : {change->from, change->to}) {
        if (object != kNoObject && batch_.objects[object].notice)
          WK_RETURN_IF_ERROR(batch_.objects[object].notice->lost());
      }
    }
    return absl::OkStatus();
  }

  void Write(std::span<const SaveGroup> groups) {
    SaveGroup changes;
    size_t count = 0;
    for (const SaveGroup& group : groups) {
      const absl::Status lost = CheckNotLost(group);
      SetOutcome(group, lost);
      if (!lost.ok()) continue;
      changes.insert(changes.end(), group.begin(), group.end());
      ++count;
    }
    const absl::Status outcome = fatal_.ok() ? Commit(changes, count == 1) : fatal_;
    if (absl::IsUnauthenticated(outcome) || absl::IsPermissionDenied(outcome)) fatal_ = outcome;
    if (outcome.ok() || !fatal_.ok() || count == 1) {
      value_refused_ = value_refused_ || absl::IsInvalidArgument(outcome);
      return SetOutcome(changes, outcome);
    }
    Write(groups.first(groups.size() / 2));
    Write(groups.subspan(groups.size() / 2));
  }

  // Each try has the same request id, so one whose answer was lost is applied once.
  absl::Status Commit(const SaveGroup& changes, bool indivisible) {
    WK_ASSIGN_OR_RETURN(BatchCommit commit, BuildCommit(batch_, changes, terrain_, indivisible));
    commit.request.author = storage_.lease.holder();
    absl::StatusOr<Revision> revision = Revision();
    for (int failures = 1; !commit.request.writes.empty(); ++failures) {
      revision = storage_.lease.Commit([&commit] { return commit.request; }).Get();
      if (!IsTransient(revision.status())) break;
      if (!std::exchange(reported_, true))
        storage_.report(At("saving failed, and is being tried again", revision.status()));
      WaitOrStop(Backoff(failures), storage_.give_up);
      if (storage_.give_up.stop_requested()) return fatal_ = revision.status();
    }
    WK_RETURN_IF_ERROR(revision.status());
    for (auto& [place, column] : commit.columns) batch_.objects[place].stored = std::move(column);
    for (const int place : commit.written) batch_.objects[place].revision = *revision;
    return absl::OkStatus();
  }

  absl::Status TakeArrivals(const StoredObject& stored, BatchObject& column) const {
    WK_RETURN_IF_ERROR(stored.status);
    WK_ASSIGN_OR_RETURN(const Array entities, AsStored(UnpackEntities(stored.records)));
    std::vector<SharedHolder> arrivals;
    for (size_t i = column.stored.entities->size(); i < entities.size(); ++i) {
      WK_ASSIGN_OR_RETURN(auto entity,
                          Holder<EntityStore>::Decode(storage_.schema.entities(), entities[i]));
      arrivals.push_back(Shared(std::move(entity)));
    }
    column.arrivals = std::move(arrivals);
    return absl::OkStatus();
  }

  // No commit of ours is under way, so all beyond the entities that we know of have been delivered.
  void ReadArrivals() {
    std::map<Address, BatchObject*> unread;
    std::vector<Address> addresses;
    for (BatchObject& object : batch_.objects) {
      if (object.unread) unread.emplace(addresses.emplace_back(object.address), &object);
    }
    if (addresses.empty() || !fatal_.ok()) return;
    const auto take = [&](const StoredObject& stored) {
      BatchObject& column = *unread.at(stored.address);
      const absl::Status status = TakeArrivals(stored, column);
      column.unread = IsTransient(status);
      if (!status.ok() && !column.unread && !absl::IsNotFound(status)) storage_.report(status);
      return absl::OkStatus();
    };
    storage_.records.Load(addresses, storage_.give_up, take).IgnoreError();  // they stay unread
  }

  const BatchStorage& storage_;
  SaveBatch& batch_;
  std::map<UnitId, TerrainPatch> terrain_;
  absl::Status fatal_;  // every further commit would fail with it
  bool reported_ = false;
  bool value_refused_ = false;
};

}  // namespace

void WriteSaveBatch(const BatchStorage& storage, SaveBatch& batch) {
  BatchWriter(storage, batch).Run();
}

}  // namespace worldkeep
