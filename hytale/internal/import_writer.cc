#include "worldkeep/hytale/internal/import_writer.h"

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::hytale {
namespace {

bool SameSource(const ListedObject& stored, uint64_t hash) {
  return stored.imported && stored.imported->content == hash;
}

}  // namespace

ImportWriter::ImportWriter(RecordStore& store, const ImportOptions& options, uint64_t save,
                           std::vector<WorldInfo> worlds, std::vector<std::string> groups,
                           ImportReport& report)
    : store_(store),
      options_(options),
      save_(save),
      worlds_(std::move(worlds)),
      report_(report),
      job_{{Uuid::Random()}, {JobKind::kImport}, options.author, {}, std::move(groups)} {
  for (const WorldInfo& world : worlds_) job_.worlds.push_back(world.name);
}

absl::Status ImportWriter::List(ListRequest request, StoredObjects& objects) {
  request.include_deleted = true;
  WK_RETURN_IF_ERROR(store_.ListAll(request, [&](Listing listing) {
    for (ListedObject& object : listing.objects) {
      if (!object.deleted || !FromOtherSave(object)) objects[object.address] = object;
    }
    report_.left_out.insert(report_.left_out.end(), listing.gaps.begin(), listing.gaps.end());
    return absl::OkStatus();
  }));
  if (!options_.overwrite) return absl::OkStatus();
  // Damage counts as a change made in worldkeep, so that the save's copy mends it.
  std::vector<std::string> gaps;
  request.include_deleted = false;
  return store_.LoadAll(request, gaps, [&](const StoredObject& object) {
    const auto listed = objects.find(object.address);
    if (listed != objects.end() && absl::IsDataLoss(object.status)) listed->second.edited = true;
    return absl::OkStatus();
  });
}

bool ImportWriter::HasDocument(const Address& address) {
  const absl::StatusOr<StoredObject> object = store_.LoadOne(address);
  return object.ok() && !object->records.empty() &&
         object->records.front().id.kind == RecordKind::kDocument;
}

bool ImportWriter::FromOtherSave(const ListedObject& stored) const {
  return !stored.address.in_world() && stored.imported && stored.imported->save != save_;
}

bool ImportWriter::Needs(const ListedObject* stored, uint64_t hash) const {
  return stored == nullptr || !SameSource(*stored, hash) ||
         (stored->edited && options_.overwrite && !FromOtherSave(*stored));
}

Tally& ImportWriter::TallyOf(const Address& address) {
  if (address.is_resource()) return report_.resources;
  return address.kind == ObjectKind::kColumn ? report_.columns : report_.players;
}

void ImportWriter::LeaveOut(const Address& address, std::string_view why) {
  report_.left_out.push_back(fmt::format("{}: {}", address.ToString(), why));
}

bool ImportWriter::StoreHasSame(const Address& address, const std::vector<Record>& records) {
  const absl::StatusOr<StoredObject> object = store_.LoadOne(address);
  return object.ok() && SameContent(object->records, records);
}

absl::Status ImportWriter::Put(const Address& address, const ListedObject* stored, uint64_t hash,
                               std::vector<Record> records) {
  if (stored == nullptr) return Add({address, {}, std::move(records), ImportMark{save_, hash}});
  if (!Needs(stored, hash)) {
    ++(stored->edited ? TallyOf(address).edits_kept : TallyOf(address).unchanged);
  } else if (stored->damaged) {
    LeaveOut(address, "is damaged in worldkeep, which cannot tell whether it was changed there");
  } else if (FromOtherSave(*stored)) {
    LeaveOut(address, "came from another save and differs; use --group to keep both");
  } else if (ChangedInStore(*stored) && !options_.overwrite && !StoreHasSame(address, records)) {
    LeaveOut(address, "changed both in the save and in worldkeep; --overwrite takes the save's");
  } else {
    const Revision read = stored->deleted ? Revision() : stored->revision;
    return Add({address, read, std::move(records), ImportMark{save_, hash}});
  }
  return absl::OkStatus();
}

absl::Status ImportWriter::Gone(const ListedObject& stored) {
  if (!stored.imported || stored.deleted || FromOtherSave(stored)) return absl::OkStatus();
  if (!options_.mirror) {
    ++TallyOf(stored.address).not_mirrored;
  } else if (stored.edited && !options_.overwrite) {
    LeaveOut(stored.address,
             "is gone from the save but changed in worldkeep; --overwrite deletes it");
  } else {
    return Add({stored.address, stored.revision, {}, ImportMark{save_, 0}});
  }
  return absl::OkStatus();
}

absl::Status ImportWriter::Add(Write write) {
  CommitSize own;
  own.Add(write);
  if (const absl::Status too_large = own.Check(); !too_large.ok()) {
    LeaveOut(write.address, MessageOf(too_large));
    return absl::OkStatus();
  }
  const CommitSize joined{batch_size_.bytes + own.bytes, batch_size_.records + own.records};
  if (joined.Exceeds(kBatchSize)) WK_RETURN_IF_ERROR(Flush());
  batch_size_.Add(write);
  batch_.push_back(std::move(write));
  return absl::OkStatus();
}

absl::Status ImportWriter::Flush() {
  batch_size_ = {};
  return batch_.empty() ? absl::OkStatus() : Commit(std::exchange(batch_, {}));
}

absl::Status ImportWriter::Commit(const std::vector<Write>& writes) {
  WK_RETURN_IF_ERROR(Begin());
  absl::Status status =
      options_.dry_run ? absl::OkStatus() : store_.Commit({options_.author, writes}).status();
  if (status.ok()) {
    for (const Write& write : writes) {
      ++(write.records.empty() ? TallyOf(write.address).deleted : TallyOf(write.address).written);
    }
  } else if (!absl::IsAborted(status) && !absl::IsInvalidArgument(status)) {
    return status;
  } else if (writes.size() == 1) {
    report_.left_out.push_back(MessageOf(status));
  } else {  // one object is at fault, and must not keep out the rest
    for (const Write& write : writes) WK_RETURN_IF_ERROR(Commit({write}));
  }
  return absl::OkStatus();
}

absl::Status ImportWriter::Begin() {
  if (options_.dry_run || std::exchange(begun_, true)) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(job_, store_.BeginJob(job_));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  for (WorldInfo& world : worlds_) {
    world.incomplete = true;
    const auto revision = universe.FindWorld(world.name) == nullptr
                              ? store_.CreateWorld(world, options_.author)
                              : store_.MarkWorld(world.name, true, options_.author);
    WK_RETURN_IF_ERROR(revision.status());
  }
  return absl::OkStatus();
}

absl::Status ImportWriter::DeleteWorld(const std::string& name) {
  WK_RETURN_IF_ERROR(Begin());
  if (!options_.dry_run)
    WK_RETURN_IF_ERROR(store_.DeleteWorld(name, options_.author, false).status());
  report_.deleted_worlds.push_back(name);
  return absl::OkStatus();
}

absl::Status ImportWriter::Finish(WallTime dated) {
  WK_RETURN_IF_ERROR(Flush());
  if (options_.dry_run) return absl::OkStatus();
  // A run that was cut short may have left nothing to write.
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  const auto is_ours = [this](const UnfinishedJob& job) {
    return job.kind == NameOf(JobKind::kImport) &&
           std::ranges::find_first_of(job.worlds, job_.worlds) != job.worlds.end();
  };
  if (std::ranges::any_of(universe.jobs, is_ours) ||
      std::ranges::any_of(worlds_, &WorldInfo::incomplete))
    WK_RETURN_IF_ERROR(Begin());
  if (!begun_) return absl::OkStatus();
  for (const WorldInfo& world : worlds_) {
    WK_RETURN_IF_ERROR(store_.MarkWorld(world.name, false, options_.author).status());
  }
  JobReport& totals = job_.step.report;
  for (const Tally* tally : {&report_.columns, &report_.players, &report_.resources}) {
    totals.changed += tally->written;
    totals.removed += tally->deleted;
    totals.seen = totals.total += tally->written + tally->deleted + tally->unchanged;
  }
  job_.state = JobState::kDone;
  job_.time = dated;
  WK_ASSIGN_OR_RETURN(job_, store_.EndJob(job_));
  report_.restore_point = job_.SnapshotName();
  return absl::OkStatus();
}

}  // namespace worldkeep::hytale
