#include "storage/commit/column_patch.h"

#include <algorithm>
#include <set>

#include "chunks/column_access.h"
#include "records/column_records.h"
#include "records/record_documents.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Beyond either of these, a column may be near the limit of an object's size.
constexpr size_t kManyEntityBytes = size_t{1} << 20;
constexpr size_t kManyRecords = 256;

absl::StatusOr<std::vector<Record>> MergeEntities(const std::vector<Record>& stored,
                                                  const Write& write) {
  WK_ASSIGN_OR_RETURN(Array entities, AsStored(UnpackEntities(stored)));
  if (write.delivery) {
    std::ranges::copy(*write.delivery, std::back_inserter(entities));
    return PackEntities(std::move(entities));
  }
  const size_t replaced = write.patch->replaces_entities.value_or(0);
  if (replaced > entities.size())
    return Aborted("has {} entities, not {}; load it again", entities.size(), replaced);
  std::vector<Record> given;
  std::ranges::copy_if(write.patch->put, std::back_inserter(given), &Record::of_entities);
  if (replaced == entities.size()) return given;
  WK_ASSIGN_OR_RETURN(Array merged, UnpackEntities(given));
  std::move(entities.begin() + replaced, entities.end(), std::back_inserter(merged));
  return PackEntities(std::move(merged));
}

// Entity records need a list in the layout. One that is there and cannot be read takes no more.
absl::Status EnsureList(Record& layout, bool adds) {
  WK_ASSIGN_OR_RETURN(RecordDocuments documents, UnpackRecords({layout}));
  Document& document = documents.begin()->second;
  auto* column = document.Get<Document>("Column");
  if (column == nullptr) return Invalid("a column needs a layout record");
  const bool had = EntitiesOf(*column) != nullptr;
  if (had && !adds) return absl::OkStatus();
  if (EnsureEntities(*column) == nullptr)
    return FailedPrecondition("its list of entities cannot be read");
  if (!had) {
    WK_ASSIGN_OR_RETURN(layout, PackRecord(layout.id, document));
  }
  return absl::OkStatus();
}

absl::StatusOr<Revision> Merge(const UniverseState& state, Write& write, bool whole) {
  write.kept.clear();
  const auto wanted = [&](RecordId id, uint64_t) {
    if (whole || id.kind == RecordKind::kLayout || id.kind == RecordKind::kEntities) return true;
    write.kept.push_back(id);
    return false;
  };
  StoredObject stored = state.Read(write.address, wanted, UniverseState::NotYet::kAbsent);
  if (absl::IsNotFound(stored.status)) return Aborted("is absent, so there is nothing to patch");
  WK_RETURN_IF_ERROR(stored.status);
  if (!whole && (stored.converted || write.kept.size() > kManyRecords))
    return Merge(state, write, true);

  const bool had_entities = std::ranges::any_of(stored.records, &Record::of_entities);
  std::vector<Record> records;
  std::set<RecordId> gone;
  const bool changes_entities = write.delivery || write.patch->replaces_entities;
  if (changes_entities) {
    WK_ASSIGN_OR_RETURN(records, MergeEntities(stored.records, write));
    if (!whole && UnpackedBytesOf(records) > kManyEntityBytes) return Merge(state, write, true);
    std::erase_if(stored.records, std::mem_fn(&Record::of_entities));
  }
  if (write.patch) {
    gone.insert(write.patch->remove.begin(), write.patch->remove.end());
    for (const Record& record : write.patch->put) {
      if (record.of_entities()) continue;
      gone.insert(record.id);
      records.push_back(record);
    }
  }
  for (Record& record : stored.records) {
    if (!gone.contains(record.id)) records.push_back(std::move(record));
  }
  std::ranges::sort(records, {}, &Record::id);
  if (records.empty() || records.front().id != RecordId{RecordKind::kLayout})
    return Invalid("a column needs a layout record");
  if (std::ranges::any_of(records, &Record::of_entities) &&
      (write.delivery || !had_entities || gone.contains({RecordKind::kLayout})))
    WK_RETURN_IF_ERROR(EnsureList(records.front(), write.delivery.has_value()));
  if (whole && UnpackedBytesOf(records) > kMaxObjectBytes)
    return Invalid("larger than the limit of {} MiB unpacked for an object", kMaxObjectBytes >> 20);
  write.records = std::move(records);
  write.readability = stored.readability;
  return stored.revision;
}

}  // namespace

std::optional<Document> PatchedParts(const Write& merged) {
  std::set<int32_t> sections;
  std::set<RecordKind> kinds = {RecordKind::kLayout, RecordKind::kComponents};
  for (const auto& [id, payload] : merged.patch->put) {
    if (id.kind == RecordKind::kLayout) return std::nullopt;
    if (id.in_section()) sections.insert(id.section);
    kinds.insert(id.kind);
  }
  for (const RecordId id : merged.patch->remove) {
    if (id.kind != RecordKind::kTicking && id.kind != RecordKind::kBlockEntities)
      return std::nullopt;
  }
  std::vector<Record> touched;
  std::ranges::copy_if(merged.records, std::back_inserter(touched), [&](const Record& each) {
    return each.id.in_section() ? sections.contains(each.id.section) : kinds.contains(each.id.kind);
  });
  absl::StatusOr<RecordDocuments> documents = UnpackRecords(touched);
  if (!documents.ok()) return std::nullopt;
  documents->try_emplace({RecordKind::kSurface});
  absl::StatusOr<Document> column = JoinColumn(*std::move(documents));
  if (!column.ok() || ComponentsOf(*column) == nullptr) return std::nullopt;
  KeepSections(*column, [&](int32_t y) { return sections.contains(y); });
  if (!kinds.contains(RecordKind::kSurface)) ComponentsOf(*column)->Remove("BlockChunk");
  if (!kinds.contains(RecordKind::kEnvironment)) ComponentsOf(*column)->Remove("EnvironmentChunk");
  return *std::move(column);
}

absl::StatusOr<Revision> MergePatch(const UniverseState& state, Write& write) {
  if (!write.patch) return Merge(state, write, false);
  const RecordPatch& patch = *write.patch;
  const bool stray_entities =
      std::ranges::count(patch.remove, RecordKind::kEntities, &RecordId::kind) > 0 ||
      (!patch.replaces_entities && std::ranges::any_of(patch.put, &Record::of_entities));
  if (stray_entities) return Invalid("a patch changes entities only by replaces_entities");
  const bool whole = !patch.remove.empty() || !std::ranges::all_of(patch.put, &Record::of_entities);
  const Readability checked = write.readability;  // if it is merged a second time
  WK_ASSIGN_OR_RETURN(const Revision revision, Merge(state, write, whole));
  if (checked != Readability::kUnknown) write.readability = checked;
  return revision;
}

}  // namespace worldkeep
