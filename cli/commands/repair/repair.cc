#include <fmt/ranges.h>

#include <algorithm>

#include "backup/backup_reader.h"
#include "backup/repository.h"
#include "chunks/column_access.h"
#include "chunks/model_form.h"
#include "chunks/unread.h"
#include "cli/commands/commands.h"
#include "cli/commands/edit/commit.h"
#include "cli/commands/repair/damage.h"
#include "cli/output/confirm.h"
#include "hytale/column/column_document.h"
#include "records/record_documents.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct RepairFlags : ReadFlags, ChangeFlags {
  std::optional<std::string> backup_repository;
};

// A whole state of the object, and until when it is known to have been so.
struct GoodCopy {
  std::vector<Record> records;
  WallTime time{};
  std::string source{};
  bool exact = false;  // the object has not changed since
};

struct PlannedRepair {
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
bool MixesForms(const std::vector<Record>& merged, const GoodCopy& copy) {
  absl::StatusOr<Document> whole = UnpackOutline(copy.records);
  absl::StatusOr<Document> mixed = UnpackOutline(merged);
  return whole.ok() && mixed.ok() && hytale::HasLayoutNote(*whole) &&
         (!hytale::HasLayoutNote(*mixed) ||
          UnreadPartsOf(*mixed).size() > UnreadPartsOf(*whole).size());
}

// What can still be read, with the copy's records in place of those that cannot. None if that is no
// object.
std::optional<std::vector<Record>> Merge(ObjectKind kind, const RecoverableRecords& recoverable,
                                         const GoodCopy& copy) {
  std::map<RecordId, std::string> merged;
  const bool knows_its_records = recoverable.revision != Revision();
  for (const auto& [id, payload] : copy.records) {
    if (!knows_its_records || std::ranges::count(recoverable.lost, id) > 0) merged[id] = payload;
  }
  if (std::ranges::any_of(recoverable.lost,
                          [&merged](RecordId id) { return !merged.contains(id); }))
    return std::nullopt;
  for (const auto& [id, payload] : recoverable.records) merged[id] = payload;
  std::vector<Record> records;
  records.reserve(merged.size());
  for (auto& [id, payload] : merged) records.push_back({id, std::move(payload)});
  // The parts of a file are only right together.
  if (IsResource(kind) && !recoverable.lost.empty()) return std::nullopt;
  if (kind == ObjectKind::kColumn && MixesForms(records, copy)) return std::nullopt;
  return IsWhole(kind, records) ? std::optional(std::move(records)) : std::nullopt;
}

class Repairer {
 public:
  // `backups` are those in the repository that are of this universe.
  Repairer(RemoteStore& store, backup::Repository* repository,
           std::vector<backup::Manifest> backups)
      : store_(store), repository_(repository), backups_(std::move(backups)) {}

  absl::StatusOr<PlannedRepair> Plan(const Address& address) {
    WK_ASSIGN_OR_RETURN(const RecoverableRecords recoverable, store_.Examine(address));
    std::vector<std::string> what;
    if (recoverable.revision == Revision()) what.emplace_back("head");
    for (const RecordId id : recoverable.lost) what.push_back(id.ToString());
    Write write{.address = address, .read = recoverable.revision, .records = {}, .restores = true};
    // The head of a player or a resource has nothing that its one record lacks.
    if (address.kind != ObjectKind::kColumn && recoverable.lost.empty() &&
        recoverable.records.size() == 1 &&
        recoverable.records.front().id.kind == RecordKind::kDocument) {
      write.records = recoverable.records;
      return PlannedRepair{std::move(write),
                           {PlaceOf(address), Texts(what), "its own record", Value(), "nothing"}};
    }
    WK_ASSIGN_OR_RETURN(const std::optional<GoodCopy> copy, NewestCopy(address, recoverable));
    if (!copy) {
      return DataLoss(
          "{}: {} has no copy of it; {}import the save again with --overwrite, or prune it",
          address.ToString(), repository_ == nullptr ? "history" : "neither history nor a backup",
          repository_ == nullptr ? "try --backup REPO, " : "");
    }
    const std::optional<std::vector<Record>> merged =
        copy->exact ? std::nullopt : Merge(address.kind, recoverable, *copy);
    write.records = merged.value_or(copy->records);
    const auto age = floor<std::chrono::seconds>(std::max(WallNow(), copy->time) - copy->time);
    const std::string lost = copy->exact ? "nothing"
                                         : fmt::format("up to {} of changes to {}", FormatAge(age),
                                                       merged ? "that part" : "all of it");
    return PlannedRepair{
        std::move(write),
        {PlaceOf(address), Texts(what), copy->source, FormatTime(copy->time), lost}};
  }

 private:
  absl::StatusOr<std::optional<GoodCopy>> NewestCopy(const Address& address,
                                                     const RecoverableRecords& recoverable) {
    std::optional<GoodCopy> newest;
    if (!recoverable.earlier.empty())
      newest = GoodCopy{recoverable.earlier, recoverable.earlier_until, "history"};
    if (repository_ == nullptr) return newest;
    WK_ASSIGN_OR_RETURN(const backup::Packs* packs, repository_->OpenPacks());
    for (auto each = backups_.rbegin();
         each != backups_.rend() && (!newest || each->time > newest->time); ++each) {
      absl::StatusOr<StoredObject> stored = backup::BackupReader(*packs, *each).LoadOne(address);
      if (stored.ok() && stored->status.ok())
        return GoodCopy{std::move(stored->records), each->time, "backup " + each->id,
                        stored->revision == recoverable.revision};
    }
    return newest;
  }

  RemoteStore& store_;
  backup::Repository* repository_;
  std::vector<backup::Manifest> backups_;
};

// Each has a commit of its own, so that one that is claimed keeps out no other.
absl::StatusOr<CommandResult> RepairAll(RemoteStore& store, Repairer& repairer,
                                        const Damage& damage, const RepairFlags& flags,
                                        bool dry_run) {
  Table table({"place", "damaged", "from", "copy_time", "loss"});
  std::vector<std::string> left_out = damage.gaps;
  for (const auto& [address, cause] : damage.damaged) {
    absl::StatusOr<PlannedRepair> planned = repairer.Plan(address);
    absl::Status status = planned.status();
    if (status.ok() && !dry_run)
      status =
          CommitAsTool(store, Author("repair"), {std::move(planned->write)}, flags.force).status();
    if (IsTransient(status)) return status;
    if (status.ok()) table.Add(std::move(planned->row));
    if (!status.ok()) left_out.push_back(MessageOf(status));
  }
  CommandResult result = table.As("repairs");
  result.json.Append("damaged_files", Texts(damage.files));
  result.json.Append("kept_files", Array());
  result.json.Append("dry_run", dry_run);
  result.left_out = std::move(left_out);
  if (dry_run && !damage.files.empty())
    result.lines.push_back(
        fmt::format("The engine's files are rebuilt without the damage in {}. Commits wait "
                    "meanwhile, and it takes as much free space as the data.",
                    fmt::join(damage.files, ", ")));
  return result;
}

absl::StatusOr<CommandResult> RunRepair(const RepairFlags& flags) {
  std::unique_ptr<backup::Repository> repository;
  if (flags.backup_repository) {
    WK_ASSIGN_OR_RETURN(repository, backup::Repository::Open(*flags.backup_repository,
                                                             backup::Repository::Access::kRead));
  }
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  RemoteStore& store = *session.store();
  const auto ignore = [](const Address&, Document&) {};
  WK_ASSIGN_OR_RETURN(Damage damage, FindDamage(session, flags, ignore));
  WK_ASSIGN_OR_RETURN(const Settings settings, repository ? store.ReadSettings() : Settings());
  WK_ASSIGN_OR_RETURN(std::vector<backup::Manifest> backups,
                      repository ? repository->BackupsFor(settings.universe, session.universe())
                                 : std::vector<backup::Manifest>());
  Repairer repairer(store, repository.get(), std::move(backups));
  if (flags.dry_run || !flags.yes) {
    WK_ASSIGN_OR_RETURN(CommandResult preview, RepairAll(store, repairer, damage, flags, true));
    if (flags.dry_run || (damage.files.empty() && preview.json.Get<Array>("repairs")->empty()))
      return preview;
    WK_RETURN_IF_ERROR(Confirm("replace what is damaged, and keep the damaged bytes", preview));
  }
  RebuildReport rebuilt;
  if (!damage.files.empty()) {
    WK_ASSIGN_OR_RETURN(rebuilt, store.RebuildFiles());
    // The cache may have hidden some of it, and some may only have lain beside it.
    WK_ASSIGN_OR_RETURN(Damage after, FindDamage(session, flags, ignore));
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
  WK_ASSIGN_OR_RETURN(CommandResult result, RepairAll(store, repairer, damage, flags, false));
  result.json.Set("kept_files", Texts(rebuilt.kept));
  for (const std::string& file : rebuilt.kept)
    result.lines.push_back(fmt::format(
        "rebuilt the engine's files; the damaged one is kept as {} in the data directory", file));
  if (rebuilt.lost_history)
    result.notes.emplace_back("some of history may have been in the damaged part");
  return result;
}

}  // namespace

void DeclareRepair(const Command& program) {
  auto [command, flags] =
      program.Add("repair", RunRepair, "Replace what is damaged with its last good copy",
                  "repair --backup /mnt/backups");
  command
      .Text("--backup", "REPO", flags.backup_repository,
            "Look for copies in this backup repository too, beside history")
      .Scope(flags, "Only this world")
      .Overwrites(flags);
}

}  // namespace worldkeep::cli
