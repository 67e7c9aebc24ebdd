#include "backup/repository.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <ranges>

#include "codecs/inspect.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::backup {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIndex = "INDEX";
constexpr const char* kLock = "LOCK";
constexpr const char* kBackups = "backups";
constexpr const char* kPacks = "packs";
constexpr std::string_view kIndexHeader = "worldkeep backups, format ";
constexpr size_t kIndexHashBytes = 16;
constexpr size_t kLargestText = size_t{256} << 20;

std::string ManifestFile(const std::string& id) { return fmt::format("{}/{}.json", kBackups, id); }

bool IsManifestName(std::string_view name) {
  constexpr std::string_view kExample = "20261225T120000Z-0123456789ab.json";
  return name.size() == kExample.size() && name[kExample.find('-')] == '-' &&
         name.ends_with(".json");
}

absl::StatusOr<std::string> ReadText(const fs::path& path) {
  WK_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.Read(0, kLargestText);
}

}  // namespace

bool Repository::IsOne(const fs::path& path) {
  const auto has_any = [&path](const char* folder, bool (*is_ours)(std::string_view)) {
    return std::ranges::any_of(FileNames(path / folder).value_or(std::vector<std::string>()),
                               is_ours);
  };
  return ReadText(path / kIndex).value_or("").starts_with(kIndexHeader) ||
         has_any(kBackups, IsManifestName) || has_any(kPacks, Packs::IsPackName);
}

uint64_t Repository::PlaceOf(const fs::path& path) {
  std::error_code ignored;
  return ContentHash((fs::absolute(path, ignored) / "").lexically_normal().string());
}

absl::StatusOr<std::vector<Manifest>> Repository::BackupsFor(uint64_t id,
                                                             const UniverseInfo& universe) const {
  if (backups_.empty()) return FailedPrecondition("{} has no backups", path_.string());
  // A copy that was restored for a trial has the same id, and another epoch.
  std::vector<Manifest> own;
  std::ranges::copy_if(backups_, std::back_inserter(own),
                       [&](const Manifest& each) { return each.settings.universe == id; });
  std::ranges::stable_partition(
      own, [&](const Manifest& each) { return each.revision.epoch != universe.revision.epoch; });
  if (!own.empty()) return own;
  std::map<uint64_t, std::string> newest;
  for (const Manifest& each : backups_) newest[each.settings.universe] = each.id;
  const auto clashes = [&](const WorldInfo& world) {
    const WorldInfo* here = universe.FindWorld(world.name);
    return here != nullptr && here->origin.world != world.origin.world;
  };
  if (newest.size() == 1 && std::ranges::none_of(backups_.back().worlds, clashes)) return backups_;
  return FailedPrecondition(
      "{} has backups of {}; choose one with --id. The newest of each: {}", path_.string(),
      newest.size() == 1 ? "another universe only" : "several other universes",
      fmt::join(newest | std::views::values, ", "));
}

absl::StatusOr<std::unique_ptr<Repository>> Repository::Open(const fs::path& path, Access access) {
  std::unique_ptr<Repository> repository(new Repository(path));
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, FileNames(path));
  const bool is_one = IsOne(path);
  if (!is_one) {
    if (access != Access::kCreate)
      return FailedPrecondition("{} is not a backup repository", path.string());
    const auto is_foreign = [](const std::string& name) {
      return name != "lost+found" && name != kLock &&
             name != std::string(kIndex).append(kUnfinishedSuffix);
    };
    if (std::ranges::any_of(names, is_foreign))
      return FailedPrecondition("{} is not a backup repository, and is not empty", path.string());
  }
  if (is_one) WK_RETURN_IF_ERROR(repository->ReadIndex());  // a later format is refused untouched
  if (access != Access::kRead) WK_RETURN_IF_ERROR(repository->Prepare(!is_one));
  // Where a folder cannot be locked, as on some network file systems, it goes without.
  if (absl::StatusOr<File> packs = File::Open(path / kPacks, O_RDONLY | O_DIRECTORY); packs.ok()) {
    if (access == Access::kRead) packs->LockShared().IgnoreError();
    repository->packs_folder_.emplace(*std::move(packs));
  }
  WK_RETURN_IF_ERROR(repository->Survey());
  return repository;
}

Repository::~Repository() {
  if (!lock_) return;
  std::error_code ignored;
  fs::remove(path_ / kLock, ignored);
  GiveBackToOwner(path_);
}

absl::Status Repository::Prepare(bool create) {
  WK_RETURN_IF_ERROR(MakeFolders(path_));
  // The lock file is removed on closing, so that an idle repository has only files that matter.
  WK_ASSIGN_OR_RETURN(File lock, File::Open(path_ / kLock, O_RDWR | O_CREAT));
  WK_ASSIGN_OR_RETURN(const bool locked, lock.TryLock());
  if (!locked || !lock.HasName())
    return FailedPrecondition("{} is being written by another program; wait for it to end",
                              path_.string());
  lock_.emplace(std::move(lock));
  if (create) WK_RETURN_IF_ERROR(WriteIndex({}));
  for (const char* folder : {kBackups, kPacks}) {
    WK_RETURN_IF_ERROR(MakeFolders(path_ / folder));
    WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, FileNames(path_ / folder));
    for (const std::string& name : names) {
      std::error_code ignored;
      if (name.ends_with(kUnfinishedSuffix)) fs::remove(path_ / folder / name, ignored);
    }
    // A program that was killed may have left files whose names are not durable yet.
    WK_RETURN_IF_ERROR(SyncFolder(path_ / folder));
  }
  return SyncFolder(path_);
}

absl::Status Repository::ReadIndex() {
  listed_.clear();
  faults_.clear();
  std::error_code ignored;
  if (!fs::exists(path_ / kIndex, ignored)) {
    faults_.push_back(fmt::format(
        "{}: is missing; no backup needs it, but without it a missing one goes unnoticed", kIndex));
    return absl::OkStatus();
  }
  WK_ASSIGN_OR_RETURN(const std::string text, ReadText(path_ / kIndex));
  const std::string_view body = std::string_view(text).substr(
      0, text.size() - std::min(text.size(), 2 * kIndexHashBytes + 1));
  if (text != fmt::format("{}{}\n", body, HexHash(body, kIndexHashBytes)) ||
      !body.starts_with(kIndexHeader)) {
    faults_.push_back(fmt::format(
        "{}: has been altered; no backup needs it, but without it a missing one goes unnoticed",
        kIndex));
    return absl::OkStatus();
  }
  const std::vector<std::string_view> lines = Split(body.substr(kIndexHeader.size()), '\n');
  if (const int format = ParseInteger<int>(lines.front()).value_or(0); format > kFormat)
    return At(path_.string(), TooNewFormat(format));
  for (size_t i = 1; i + 1 < lines.size(); ++i) listed_.emplace(lines[i]);
  return absl::OkStatus();
}

absl::StatusOr<std::set<std::string>> Repository::Files() const {
  std::set<std::string> files;
  for (const char* folder : {kBackups, kPacks}) {
    WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, FileNames(path_ / folder));
    for (const std::string& name : names) {
      if (folder == kPacks ? Packs::IsPackName(name) : IsManifestName(name))
        files.insert(fmt::format("{}/{}", folder, name));
    }
  }
  return files;
}

absl::Status Repository::Survey() {
  WK_RETURN_IF_ERROR(ReadIndex());
  WK_ASSIGN_OR_RETURN(const std::set<std::string> files, Files());
  for (const std::string& file : listed_) {
    if (!files.contains(file))
      faults_.push_back(fmt::format("{}: is missing{}", file,
                                    file.starts_with(kBackups) ? ", and that backup with it" : ""));
  }
  for (const std::string& file : files) {
    if (!file.starts_with(kBackups)) continue;
    WK_ASSIGN_OR_RETURN(const std::string text, ReadText(path_ / file));
    absl::StatusOr<Manifest> manifest = Manifest::Read(fs::path(file).stem(), text);
    if (absl::IsDataLoss(manifest.status())) {
      faults_.push_back(
          fmt::format("{}: {}, and that backup is lost", file, MessageOf(manifest.status())));
      damaged_manifests_.push_back(file);
      continue;
    }
    WK_RETURN_IF_ERROR(At((path_ / file).string(), manifest.status()));
    backups_.push_back(*std::move(manifest));
  }
  // In format 1 only the revision can be trusted, and that only within an epoch.
  std::map<uint64_t, WallTime> begun;
  for (const Manifest& each : backups_) begun.try_emplace(each.revision.epoch, each.time);
  std::ranges::stable_sort(backups_, {}, [&begun](const Manifest& each) {
    return std::tuple(each.sequence, begun.at(each.revision.epoch), each.revision.number,
                      each.time);
  });
  return absl::OkStatus();
}

absl::StatusOr<Packs*> Repository::OpenPacks() {
  if (!packs_) {
    WK_ASSIGN_OR_RETURN(packs_, Packs::Open(path_ / kPacks));
  }
  return &*packs_;
}

absl::Status Repository::WriteIndex(const std::set<std::string>& files) const {
  std::string text = fmt::format("{}{}\n", kIndexHeader, kFormat);
  for (const std::string& file : files) text += file + '\n';
  return ReplaceFile(path_ / kIndex, text + HexHash(text, kIndexHashBytes) + '\n');
}

absl::Status Repository::Add(Manifest& manifest) {
  const std::string text = manifest.Seal();
  WK_RETURN_IF_ERROR(ReplaceFile(path_ / ManifestFile(manifest.id), text));
  backups_.push_back(manifest);
  WK_ASSIGN_OR_RETURN(std::set<std::string> files, Files());
  listed_.merge(files);
  return WriteIndex(listed_);
}

absl::Status Repository::Remove(const std::set<std::string>& ids,
                                const std::set<std::string>& packs) {
  if (packs_folder_ && !packs_folder_->TryLock().value_or(true)) {
    return FailedPrecondition("{} is being restored from or verified; nothing was removed",
                              path_.string());
  }
  std::vector<std::string> going;
  going.reserve(ids.size() + packs.size());
  for (const std::string& id : ids) going.push_back(ManifestFile(id));
  for (const std::string& name : packs) going.push_back(fmt::format("{}/{}", kPacks, name));
  WK_ASSIGN_OR_RETURN(listed_, Files());
  for (const std::string& file : going) listed_.erase(file);
  WK_RETURN_IF_ERROR(WriteIndex(listed_));
  for (size_t i = 0; i < going.size(); ++i) {
    // No manifest may come back after a power loss once a pack of its has gone.
    if (i == ids.size()) WK_RETURN_IF_ERROR(SyncFolder(path_ / kBackups));
    std::error_code error;
    fs::remove(path_ / going[i], error);
    WK_RETURN_IF_ERROR(FileError("remove", path_ / going[i], error));
  }
  std::erase_if(backups_, [&ids](const Manifest& each) { return ids.contains(each.id); });
  return absl::OkStatus();
}

}  // namespace worldkeep::backup
