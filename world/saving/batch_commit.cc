#include "world/saving/batch_commit.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "records/record_documents.h"

namespace worldkeep {
namespace {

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

}  // namespace

absl::StatusOr<BatchCommit> BatchCommit::Of(const SaveBatch& batch,
                                            const std::vector<BatchChange*>& changes,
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

void BatchCommit::NoteApplied(SaveBatch& batch, Revision revision) {
  for (auto& [place, column] : columns) batch.objects[place].stored = std::move(column);
  for (const int place : written) batch.objects[place].revision = revision;
}

}  // namespace worldkeep
