#include <fmt/ranges.h>

#include <algorithm>

#include "chunks/column_access.h"
#include "records/when.h"
#include "chunks/model_form.h"
#include "records/record_documents.h"
#include "chunks/unread.h"
#include "cli/confirm.h"
#include "cli/edit/commit.h"
#include "cli/inspect/damage.h"
#include "util/errors.h"
#include "hytale/column/column_document.h"
#include "backup/backup_reader.h"
#include "backup/repository.h"

namespace worldkeep::cli {
namespace {

// A whole state of the object, and until when it is known to have been so.
struct Copy {
  std::vector<Record> records;
  WallTime time{};
  std::string source{};
  bool exact = false;  // the object has not changed since
};

struct Mending {
  Write write;
  Array row;
};

bool IsWhole(ObjectKind kind, const std::vector<Record>& records) {
  absl::StatusOr<Content> content = UnpackObject(kind, records);
  if (!content.ok() || kind != ObjectKind::kColumn) return content.ok();
  auto& column = std::get<Document>(*content);
  // A record that the layout expects and does not get leaves a null.
  const auto* components = column.Get<Document>("Components");
  const bool filled =
      std::ranges::none_of(SectionsOf(column),
                           [](const SectionSlot& each) { return each.holder->is_null(); }) &&
      (components == nullptr || std::ranges::none_of(components->fields(), [](const Field& each) {
         return each.value.is_null();
       }));
  return filled && CheckModelForms(column).ok();
}

// A column that format 1 stored in a newer layout has its holders in other records than its copy,
// which comes converted. Together they would lose or double some.
bool MixesForms(const std::vector<Record>& merged, const Copy& copy) {
  absl::StatusOr<Document> whole = UnpackOutline(copy.records);
  absl::StatusOr<Document> mixed = UnpackOutline(merged);
  return whole.ok() && mixed.ok() && hytale::HasLayoutNote(*whole) &&
         (!hytale::HasLayoutNote(*mixed) ||
          UnreadPartsOf(*mixed).size() > UnreadPartsOf(*whole).size());
}

// What can still be read, with the copy's records in place of those that cannot. None if that is no
// object.
std::optional<std::vector<Record>> Merge(ObjectKind kind, const RecoverableRecords& remains,
                                         const Copy& copy) {
  std::map<RecordId, std::string> merged;
  const bool knows_its_records = remains.revision != Revision();
  for (const auto& [id, payload] : copy.records) {
    if (!knows_its_records || std::ranges::count(remains.lost, id) > 0) merged[id] = payload;
  }
  if (std::ranges::any_of(remains.lost, [&merged](RecordId id) { return !merged.contains(id); }))
    return std::nullopt;
  for (const auto& [id, payload] : remains.records) merged[id] = payload;
  std::vector<Record> records;
  records.reserve(merged.size());
  for (auto& [id, payload] : merged) records.push_back({id, std::move(payload)});
  // The parts of a file are only right together.
  if (IsResource(kind) && !remains.lost.empty()) return std::nullopt;
  if (kind == ObjectKind::kColumn && MixesForms(records, copy)) return std::nullopt;
  return IsWhole(kind, records) ? std::optional(std::move(records)) : std::nullopt;
}

class Mender {
 public:
  // `backups` are those in the repository that are of this universe.
  Mender(RemoteStore& store, backup::Repository* repository, std::vector<backup::Manifest> backups)
      : store_(store), repository_(repository), backups_(std::move(backups)) {}

  absl::StatusOr<Mending> Plan(const Address& address) {
    WK_ASSIGN_OR_RETURN(const RecoverableRecords remains, store_.Examine(address));
    std::vector<std::string> what;
    if (remains.revision == Revision()) what.emplace_back("head");
    for (const RecordId id : remains.lost) what.push_back(id.ToString());
    Write write{.address = address, .read = remains.revision, .records = {}, .restores = true};
    // The head of a player or a resource has nothing that its one record lacks.
    if (address.kind != ObjectKind::kColumn && remains.lost.empty() &&
        remains.records.size() == 1 && remains.records.front().id.kind == RecordKind::kDocument) {
      write.records = remains.records;
      return Mending{std::move(write),
                     {PlaceOf(address), Texts(what), "its own record", Value(), "nothing"}};
    }
    WK_ASSIGN_OR_RETURN(const std::optional<Copy> copy, NewestCopy(address, remains));
    if (!copy) {
      return DataLoss(
          "{}: {} has no copy of it; {}import the save again with --overwrite, or prune it",
          address.ToString(), repository_ == nullptr ? "history" : "neither history nor a backup",
          repository_ == nullptr ? "try --backup REPO, " : "");
    }
    const std::optional<std::vector<Record>> merged =
        copy->exact ? std::nullopt : Merge(address.kind, remains, *copy);
    write.records = merged.value_or(copy->records);
    const auto age = floor<std::chrono::seconds>(std::max(WallNow(), copy->time) - copy->time);
    const std::string lost = copy->exact ? "nothing"
                                         : fmt::format("up to {} of changes to {}", FormatAge(age),
                                                       merged ? "that part" : "all of it");
    return Mending{std::move(write),
                   {PlaceOf(address), Texts(what), copy->source, FormatTime(copy->time), lost}};
  }

 private:
  absl::StatusOr<std::optional<Copy>> NewestCopy(const Address& address, const RecoverableRecords& remains) {
    std::optional<Copy> newest;
    if (!remains.earlier.empty()) newest = Copy{remains.earlier, remains.earlier_until, "history"};
    if (repository_ == nullptr) return newest;
    WK_ASSIGN_OR_RETURN(const backup::Packs* packs, repository_->OpenPacks());
    for (auto each = backups_.rbegin();
         each != backups_.rend() && (!newest || each->time > newest->time); ++each) {
      absl::StatusOr<StoredObject> stored = backup::BackupReader(*packs, *each).LoadOne(address);
      if (stored.ok() && stored->status.ok())
        return Copy{std::move(stored->records), each->time, "backup " + each->id,
                    stored->revision == remains.revision};
    }
    return newest;
  }

  RemoteStore& store_;
  backup::Repository* repository_;
  std::vector<backup::Manifest> backups_;
};

// Each has a commit of its own, so that one that is claimed keeps out no other.
absl::StatusOr<CommandResult> Mend(RemoteStore& store, Mender& mender, const Damage& damage,
                             const Arguments& arguments, bool dry_run) {
  Table listed({"place", "damaged", "from", "copy_time", "loss"});
  std::vector<std::string> left_out = damage.gaps;
  for (const auto& [address, cause] : damage.damaged) {
    absl::StatusOr<Mending> mending = mender.Plan(address);
    absl::Status status = mending.status();
    if (status.ok() && !dry_run)
      status = CommitAsTool(store, Author("repair"), {std::move(mending->write)}, arguments.force)
                   .status();
    if (IsTransient(status)) return status;
    if (status.ok()) listed.Add(std::move(mending->row));
    if (!status.ok()) left_out.push_back(MessageOf(status));
  }
  CommandResult outcome = listed.As("repairs");
  outcome.json.Append("damaged_files", Texts(damage.files));
  outcome.json.Append("kept_files", Array());
  outcome.json.Append("dry_run", dry_run);
  outcome.left_out = std::move(left_out);
  if (dry_run && !damage.files.empty())
    outcome.lines.push_back(
        fmt::format("The engine's files are rebuilt without the damage in {}. Commits wait "
                    "meanwhile, and it takes as much free space as the data.",
                    fmt::join(damage.files, ", ")));
  return outcome;
}

}  // namespace

absl::StatusOr<CommandResult> RunRepair(const Arguments& arguments) {
  std::unique_ptr<backup::Repository> repository;
  if (arguments.backup_repository) {
    WK_ASSIGN_OR_RETURN(repository, backup::Repository::Open(*arguments.backup_repository,
                                                             backup::Repository::Access::kRead));
  }
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::Open(arguments));
  RemoteStore& store = *reading.store();
  const auto ignore = [](const Address&, Document&) {};
  WK_ASSIGN_OR_RETURN(Damage damage, FindDamage(reading, arguments, ignore));
  WK_ASSIGN_OR_RETURN(const Settings settings, repository ? store.ReadSettings() : Settings());
  WK_ASSIGN_OR_RETURN(std::vector<backup::Manifest> backups,
                      repository ? repository->BackupsFor(settings.universe, reading.universe())
                                 : std::vector<backup::Manifest>());
  Mender mender(store, repository.get(), std::move(backups));
  if (arguments.dry_run || !arguments.yes) {
    WK_ASSIGN_OR_RETURN(CommandResult preview, Mend(store, mender, damage, arguments, true));
    if (arguments.dry_run || (damage.files.empty() && preview.json.Get<Array>("repairs")->empty()))
      return preview;
    Preview(preview);
    WK_RETURN_IF_ERROR(Confirm("replace what is damaged, and keep the damaged bytes"));
  }
  RebuildReport rebuilt;
  if (!damage.files.empty()) {
    WK_ASSIGN_OR_RETURN(rebuilt, store.RebuildFiles());
    // The cache may have hidden some of it, and some may only have lain beside it.
    WK_ASSIGN_OR_RETURN(Damage after, FindDamage(reading, arguments, ignore));
    after.files = damage.files;
    // A journal that goes back to the start names every object that there is.
    if (!rebuilt.lost_history && !store.Log({.up_to = 1}).value_or(LogPage()).entries.empty())
      damage.gaps.clear();
    for (const std::string& gap : damage.gaps)
      after.gaps.push_back(gap +
                           "; what was lost whole there and is older than history now reads as "
                           "absent, so compare with a backup");
    for (const auto& [address, cause] : damage.damaged) {
      WK_ASSIGN_OR_RETURN(const StoredObject stored, store.LoadOne(address));
      if (!stored.Unpack().ok()) after.damaged.emplace(address, cause);
    }
    damage = std::move(after);
  }
  WK_ASSIGN_OR_RETURN(CommandResult outcome, Mend(store, mender, damage, arguments, false));
  outcome.json.Set("kept_files", Texts(rebuilt.kept));
  for (const std::string& file : rebuilt.kept)
    outcome.lines.push_back(fmt::format(
        "rebuilt the engine's files; the damaged one is kept as {} in the data directory", file));
  if (rebuilt.lost_history)
    outcome.remarks.emplace_back("some of history may have been in the damaged part");
  return outcome;
}

}  // namespace worldkeep::cli
