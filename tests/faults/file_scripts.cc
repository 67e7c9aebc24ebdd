#include "tests/faults/file_scripts.h"

#include "backup/backup.h"
#include "backup/backup_reader.h"
#include "backup/repository.h"
#include "compare/past_reader.h"
#include "hytale/export.h"
#include "hytale/save.h"
#include "saves/patch.h"
#include "tests/faults/universe_script.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

constexpr size_t kVersions = 3;

// A universe with three revisions that differ in every file of an export.
struct Source {
  Source() {
    Universe& universe = directory->universe();
    universe.CreateWorld({"w"}, "").value();
    CommitStamp(universe, {Address::Column("w", {1, 0})}, 9).IgnoreError();
    for (int64_t stamp = 1; versions.size() < kVersions; ++stamp) {
      CommitStamp(
          universe,
          {Address::Column("w", {0, 0}), Address::Column("w", {40, 0}), Address::Player({1, 1})},
          stamp, 100'000 * stamp)
          .IgnoreError();
      versions.push_back(
          PastReader::Open(universe, When(universe.Describe()->revision.number)).value());
    }
  }

  TemporaryFolder folder = TemporaryFolder::Create().value();
  std::shared_ptr<DataDirectory> directory =
      DataDirectory::Open(folder.path(), true, 8 << 20).value();
  std::vector<std::unique_ptr<PastReader>> versions;
};

const Source& TheSource() {
  static const Source kSource;
  return kSource;
}

class ExportScript final : public Script {
 public:
  explicit ExportScript(const fs::path& folder)
      : save_(folder / "server" / "universe"), kept_(folder / "old" / "files") {}

  size_t size() const override { return 2; }

  absl::Status Take(size_t step) override {
    const auto& versions = TheSource().versions;
    std::error_code ignored;
    fs::remove_all(step == 0 ? save_ : kept_, ignored);  // as the refusal of a second try says
    if (step == 0) return hytale::Export(*versions[0], save_, {}).status();
    const Scope scope{"w", Area{{0, 0}, {40, 0}}, kDefaultGroup, Uuid{1, 1}};
    WK_ASSIGN_OR_RETURN(const hytale::Save save, hytale::Save::Find(save_));
    return saves::Patch(*versions[1], *versions[0], save,
                        {.scope = scope, .keep_in = kept_, .of_past = true})
        .status();
  }

  absl::Status Check(size_t done, bool amid) override {
    // Without its worlds, a folder is no save.
    if (done == 0 && !exists(save_ / "worlds")) return absl::OkStatus();
    if (!exists(save_)) return Invalid("the export is gone");
    const disk::Files files = disk::ReadFiles(save_);
    const disk::Files kept = exists(kept_) ? disk::ReadFiles(kept_) : disk::Files();
    for (const auto& [path, old] : Expected()[0]) {
      if (!files.contains(path)) return Invalid("{} is missing", path);
      const bool is_old = files.at(path) == old;
      const bool is_new = files.at(path) == Expected()[1].at(path);
      const bool is_right = (done < 2 && is_old) || (done + (amid ? 1 : 0) >= 2 && is_new);
      if (!is_right) return Invalid("{} is wrong", path);
      if (amid && !is_old && (!kept.contains(path) || kept.at(path) != old))
        return Invalid("{} was replaced and not kept", path);
    }
    return absl::OkStatus();
  }

  // The files after each step, where nothing goes wrong.
  static const std::array<disk::Files, 2>& Expected() {
    static const std::array<disk::Files, 2> kFiles = [] {
      const TemporaryFolder folder = TemporaryFolder::Create().value();
      ExportScript script(folder.path());
      std::array<disk::Files, 2> files;
      for (size_t step = 0; step < files.size() && script.Take(step).ok(); ++step)
        files[step] = disk::ReadFiles(script.save_);
      if (files[1].empty() || files[0] == files[1]) std::abort();
      return files;
    }();
    return kFiles;
  }

 private:
  fs::path save_;
  fs::path kept_;
};

class BackupScript final : public Script {
 public:
  explicit BackupScript(const fs::path& folder) : path_(folder / "backups" / "nightly") {}

  size_t size() const override { return kVersions + 1; }

  absl::Status Take(size_t step) override {
    if (step == kVersions) return backup::Prune(path_, {1, 0, 0, 0, 0}, false).status();
    const Source& source = TheSource();
    return backup::Create(source.directory->universe(), path_,
                          {.when = When(source.versions[step]->point().revision.number)})
        .status();
  }

  absl::Status Check(size_t done, bool amid) override {
    const absl::StatusOr<backup::VerifyReport> report = backup::Verify(path_, {});
    if (done == 0 && absl::IsFailedPrecondition(report.status())) return absl::OkStatus();
    WK_RETURN_IF_ERROR(report.status());
    if (!report->faults.empty()) return Invalid("{}", report->faults.front());
    for (const auto& each : report->backups) {
      if (each.losses > 0) return Invalid("{}", each.lost.front());
    }
    WK_ASSIGN_OR_RETURN(const auto repository,
                        backup::Repository::Open(path_, backup::Repository::Access::kRead));
    WK_ASSIGN_OR_RETURN(const backup::Packs* packs, repository->OpenPacks());
    const bool pruning = done + (amid ? 1 : 0) > kVersions;
    for (size_t version = pruning ? kVersions - 1 : 0; version < std::min(done, kVersions);
         ++version) {
      PastReader& then = *TheSource().versions[version];
      const auto found = std::ranges::find(repository->backups(), then.point().revision,
                                           &backup::Manifest::revision);
      if (found == repository->backups().end()) return Invalid("backup {} is gone", version);
      backup::BackupReader reader(*packs, *found);
      if (ReadStamps(reader) != ReadStamps(then)) return Invalid("backup {} differs", version);
    }
    return absl::OkStatus();
  }

 private:
  fs::path path_;
};

}  // namespace

std::unique_ptr<Script> NewExportScript(const fs::path& folder) {
  ExportScript::Expected();
  return std::make_unique<ExportScript>(folder);
}

std::unique_ptr<Script> NewBackupScript(const fs::path& folder) {
  TheSource();
  return std::make_unique<BackupScript>(folder);
}

}  // namespace worldkeep
