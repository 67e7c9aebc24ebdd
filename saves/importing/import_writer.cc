#include "saves/importing/import_writer.h"

#include <algorithm>

#include "records/when.h"
#include "util/errors.h"

namespace worldkeep::saves {
namespace {

bool SameSource(const ListedObject& stored, uint64_t hash) {
  return stored.imported && stored.imported->content == hash;
}

bool IsOurs(const UnfinishedJob& job, const Job& ours) {
  return job.kind == NameOf(JobKind::kImport) &&
         std::ranges::find_first_of(job.worlds, ours.worlds) != job.worlds.end();
}

}  // namespace

absl::StatusOr<StoredObjects> ListOf(RecordReader& reader, ListRequest request,
                                     std::vector<std::string>& gaps) {
  StoredObjects listed;
  request.include_deleted = true;
  WK_RETURN_IF_ERROR(reader.ListAll(request, [&](const Listing& listing) {
    for (const ListedObject& object : listing.objects) listed[object.address] = object;
    gaps.insert(gaps.end(), listing.gaps.begin(), listing.gaps.end());
    return absl::OkStatus();
  }));
  return listed;
}

ImportWriter::ImportWriter(RecordStore& store, const ImportOptions& options, const ImportPlan& plan,
                           std::vector<std::string> groups, WallTime dated, ImportReport& report)
    : store_(store),
      options_(options),
      plan_(plan),
      dated_(dated),
      report_(report),
      job_{{Uuid::Random()}, {JobKind::kImport}, options.author, {}, std::move(groups)} {
  for (const ImportPlan::World& world : plan.worlds) job_.worlds.push_back(world.target.name);
}

absl::Status ImportWriter::List(const ListRequest& request, StoredObjects& objects) {
  WK_ASSIGN_OR_RETURN(const StoredObjects all, ListOf(store_, request, report_.left_out));
  for (const auto& [address, object] : all) {
    if (!object.deleted || !FromOtherSave(object)) objects[address] = object;
  }
  if (!options_.overwrite) return absl::OkStatus();
  // Damage counts as a change made in worldkeep, so that the save's copy repairs it.
  std::vector<std::string> gaps;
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
  return !stored.address.in_world() && stored.imported && stored.imported->save != plan_.save;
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
  const ImportMark mark{plan_.save, hash};
  if (stored == nullptr || stored->never_read())
    return Add({address, {}, std::move(records), mark});
  const auto conflicts = [&] {
    return ChangedInStore(*stored) && !options_.overwrite && !options_.written.contains(address) &&
           !StoreHasSame(address, records);
  };
  if (!Needs(stored, hash)) {
    ++(stored->edited ? TallyOf(address).edits_kept : TallyOf(address).unchanged);
  } else if (stored->damaged) {
    LeaveOut(address, "is damaged in worldkeep, which cannot tell whether it was changed there");
  } else if (FromOtherSave(*stored)) {
    LeaveOut(address, "came from another save and differs; use --group to keep both");
  } else if (const bool both = conflicts(); both && !options_.mirror) {
    LeaveOut(address,
             "changed both in the save and in worldkeep; --mirror or --overwrite takes the save's");
  } else {
    if (both && !stored->deleted) WK_RETURN_IF_ERROR(Displace(*stored));
    return Add(
        {address, stored->deleted ? Revision() : stored->revision, std::move(records), mark});
  }
  if (stored->edited) last_edit_ = std::max(last_edit_, stored->revision.number);
  return absl::OkStatus();
}

absl::Status ImportWriter::Displace(const ListedObject& stored) {
  const Address& address = stored.address;
  WK_ASSIGN_OR_RETURN(const std::string kept,
                      KeepLastCopy(address.in_world() ? address.owner : ""));
  LeaveOut(address, fmt::format("its edit in worldkeep gives way to what the game has done there "
                                "since; snapshot {} keeps it",
                                kept));
  return absl::OkStatus();
}

absl::Status ImportWriter::MarkUnreadable(const Address& address, const ListedObject* stored) {
  if (stored != nullptr) return absl::OkStatus();
  return Add({.address = address,
              .read = {},
              .records = {},
              .imported = ImportMark{plan_.save, ImportMark::kUnreadable},
              .edited = true});
}

bool ImportWriter::Expects(const ListedObject& stored) const {
  return stored.imported && !stored.deleted && !stored.never_read() && !FromOtherSave(stored) &&
         !options_.written.contains(stored.address);
}

absl::Status ImportWriter::Gone(const ListedObject& stored) {
  if (!stored.imported || FromOtherSave(stored)) return absl::OkStatus();
  const Write removal{
      stored.address, stored.deleted ? Revision() : stored.revision, {}, ImportMark{plan_.save, 0}};
  if (!Expects(stored)) {
    // Once the save lacks it too, nothing has to keep an import from bringing it back.
    const bool forget = !stored.deleted || options_.mirror || options_.known_only;
    return forget ? Add(removal) : absl::OkStatus();
  }
  if (!options_.mirror) {
    ++TallyOf(stored.address).not_mirrored;
    return absl::OkStatus();
  }
  if (stored.edited && !options_.overwrite) {
    WK_RETURN_IF_ERROR(Displace(stored));
  } else if (stored.address.kind == ObjectKind::kPlayer) {
    WK_ASSIGN_OR_RETURN(const std::string kept, KeepLastCopy(""));
    report_.notes.push_back(fmt::format("{} is gone from the save; snapshot {} keeps the last copy",
                                        stored.address.ToString(), kept));
  }
  return Add(removal);
}

absl::StatusOr<std::string> ImportWriter::KeepLastCopy(const std::string& world) {
  if (last_copies_.contains(world)) return last_copies_.at(world);
  // A run that was cut short may have changed some of it already.
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  Revision before = universe.revision;
  for (const UnfinishedJob& job : universe.jobs) {
    if (IsOurs(job, job_)) before.number = job.before;
  }
  std::string name = fmt::format("last-copy-{}", before.number);
  if (!world.empty())
    name +=
        '-' +
        (CheckSnapshotName(name + '-' + world).ok() ? world : std::to_string(last_copies_.size()));
  if (!options_.dry_run) {
    const absl::Status made =
        store_
            .CreateSnapshot({name, before, options_.author,
                             std::vector<std::string>(world.empty() ? 0 : 1, world)})
            .status();
    if (!absl::IsAlreadyExists(made)) WK_RETURN_IF_ERROR(made);
  }
  return last_copies_[world] = name;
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
      if (write.records.empty() && write.read == Revision()) continue;  // only a mark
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

absl::Status ImportWriter::CheckNotOlder() {
  constexpr std::chrono::seconds kCoarsest(2);  // a ZIP's times
  if (begun_ || options_.overwrite || !options_.written.empty()) return absl::OkStatus();
  for (const std::string& world : job_.worlds) {
    WK_ASSIGN_OR_RETURN(const std::optional<Job> last, store_.LastImport(world));
    // One that is dated in the future was made by a wrong clock, or this one is wrong.
    if (!last || last->time > WallNow() || dated_ + kCoarsest >= last->time) continue;
    return FailedPrecondition(
        "{} of world \"{}\": of {}, not {}. Nothing was changed. `export --into SAVE --world NAME` "
        "brings it up to date; to look into it, import it with another --data; to make it the "
        "present, add --overwrite",
        kOlderSave, world, FormatTime(dated_), FormatTime(last->time));
  }
  return absl::OkStatus();
}

absl::Status ImportWriter::ReplaceResetWorlds() {
  for (const ImportPlan::World& world : plan_.worlds) {
    if (!world.was_reset) continue;
    const std::string& name = world.target.name;
    WK_ASSIGN_OR_RETURN(const std::string kept, KeepLastCopy(name));
    report_.left_out.push_back(
        fmt::format("world \"{}\" has been reset in the save, and the new one takes its place; "
                    "snapshot {} keeps the old",
                    name, kept));
    if (options_.dry_run) continue;
    WK_RETURN_IF_ERROR(store_.DeleteWorld(name, options_.author, false).status());
    WK_RETURN_IF_ERROR(
        store_.CreateWorld({name, true, world.target.origin}, options_.author).status());
  }
  return absl::OkStatus();
}

absl::Status ImportWriter::Begin() {
  WK_RETURN_IF_ERROR(CheckNotOlder());
  if (std::exchange(begun_, true)) return absl::OkStatus();
  WK_RETURN_IF_ERROR(ReplaceResetWorlds());
  if (options_.dry_run) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(job_, store_.BeginJob(job_));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  for (const ImportPlan::World& each : plan_.worlds) {
    if (each.takes_identity) {
      WK_RETURN_IF_ERROR(
          store_.IdentifyWorld(each.target.name, each.source->identity, options_.author).status());
    }
    if (each.source->only_files) continue;  // its game plays on
    WorldInfo world = each.target;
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

// An edit that has not been written back is no part of what the game had.
absl::StatusOr<std::vector<uint64_t>> ImportWriter::Bases() {
  constexpr size_t kMost = 1000;
  if (last_edit_ == 0 || (!options_.mirror && !options_.known_only)) return std::vector<uint64_t>();
  WK_ASSIGN_OR_RETURN(const std::optional<Job> last,
                      store_.LastImport(plan_.worlds.front().target.name));
  if (!last) return std::vector<uint64_t>();
  std::vector<uint64_t> bases = last->point.bases;
  if ((bases.empty() || last_edit_ > last->after) && bases.size() < kMost)
    bases.push_back(last->after);
  return bases;
}

absl::Status ImportWriter::Finish(bool partial) {
  WK_RETURN_IF_ERROR(Flush());
  if (options_.dry_run) return absl::OkStatus();
  // A run that was cut short may have left nothing to write.
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  const auto is_ours = [this](const UnfinishedJob& job) { return IsOurs(job, job_); };
  const auto is_incomplete = [](const ImportPlan::World& world) { return world.target.incomplete; };
  if (std::ranges::any_of(universe.jobs, is_ours) ||
      std::ranges::any_of(plan_.worlds, is_incomplete))
    WK_RETURN_IF_ERROR(Begin());
  if (!begun_) return absl::OkStatus();
  for (const ImportPlan::World& world : plan_.worlds)
    WK_RETURN_IF_ERROR(store_.MarkWorld(world.target.name, false, options_.author).status());
  JobReport& totals = job_.step.report;
  for (const Tally* tally : {&report_.columns, &report_.players, &report_.resources}) {
    totals.changed += tally->written;
    totals.removed += tally->deleted;
    totals.seen = totals.total += tally->written + tally->deleted + tally->unchanged;
  }
  job_.state = JobState::kDone;
  job_.time = dated_;
  job_.point = {plan_.place, partial};
  WK_ASSIGN_OR_RETURN(job_.point.bases, Bases());
  WK_ASSIGN_OR_RETURN(job_, store_.EndJob(job_));
  report_.restore_point = job_.SnapshotName();
  return absl::OkStatus();
}

}  // namespace worldkeep::saves
