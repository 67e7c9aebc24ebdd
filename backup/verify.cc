// Verify: reading all of a repository.
#include "backup/backup.h"
#include "backup/repository.h"
#include "backup/walk.h"
#include "util/errors.h"

namespace worldkeep::backup {

absl::StatusOr<VerifyReport> Verify(const std::filesystem::path& path, const Progress& progress) {
  constexpr size_t kLossesListed = 100;
  WK_ASSIGN_OR_RETURN(const auto repository, Repository::Open(path, Repository::Access::kRead));
  WK_ASSIGN_OR_RETURN(const Packs* packs, repository->OpenPacks());
  const std::vector<Manifest>& backups = repository->backups();
  VerifyReport report{packs->names().size() + backups.size() + 1, repository->faults()};
  if (backups.empty() && report.faults.empty())
    return FailedPrecondition("{} has no backups", path.string());
  uint64_t done = 0;
  const auto advance = [&] {
    if (progress) progress(++done, report.files);
  };
  for (uint32_t pack = 0; pack < packs->names().size(); ++pack, advance()) {
    if (const absl::Status status = packs->Check(pack); !status.ok())
      report.faults.push_back(MessageOf(status));
  }
  Walk walk(*packs);
  walk.ReadRecordsFromNowOn();
  for (const Manifest& manifest : backups) {
    VerifyReport::Backup& backup = report.backups.emplace_back(VerifyReport::Backup{manifest.id});
    walk.Through(manifest, [&backup](const std::string& what, const absl::Status& cause) {
      if (++backup.losses <= kLossesListed) backup.lost.push_back(MessageOf(At(what, cause)));
    });
    advance();
  }
  return report;
}

}  // namespace worldkeep::backup
