// Prune: choosing the backups to keep, and removing what only the others need.
#include <ranges>

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/backup/backup.h"
#include "worldkeep/storage/backup/repository.h"
#include "worldkeep/storage/backup/walk.h"

namespace worldkeep::backup {
namespace {

// A pack is written anew once more than this share of it is not needed.
constexpr double kMostWaste = 0.1;

std::set<std::string> ToKeep(const std::vector<Manifest>& backups, const Retention& retention) {
  using std::chrono::days;
  struct Series {
    size_t count = 0;
    bool has_whole = false;
    std::array<std::set<int64_t>, 3> periods{};
  };
  std::map<std::string, Series> all;
  std::set<std::string> kept;
  for (const Manifest& each : std::views::reverse(backups)) {
    Series& series = all[each.only_world];
    bool keep = ++series.count <= std::max<size_t>(retention.last, 1);
    // Those from which something was left out never push out the last that is whole.
    if (each.left_out == 0 && each.notes.empty() && !std::exchange(series.has_whole, true))
      keep = true;
    const int64_t day = floor<days>(each.time).time_since_epoch().count();
    const int64_t hour = floor<std::chrono::hours>(each.time).time_since_epoch().count();
    const std::array<std::pair<int64_t, size_t>, 3> tiers = {
        {{hour, retention.hourly},
         {day, retention.daily},
         {(day + 3) / 7, retention.weekly}}};  // weeks begin on Monday
    for (size_t i = 0; i < tiers.size(); ++i) {
      if (series.periods[i].size() < tiers[i].second &&
          series.periods[i].insert(tiers[i].first).second)
        keep = true;
    }
    if (keep) kept.insert(each.id);
  }
  return kept;
}

// One that would be removed may be the last that is whole.
absl::Status CheckWhole(Walk& walk, const Manifest& manifest) {
  absl::Status damage;
  walk.Through(manifest, [&damage](const std::string& what, const absl::Status& cause) {
    damage.Update(At(what, cause));
  });
  if (damage.ok()) return damage;
  return Damaged(
      "backup {}: {}; mend it with `backup create --thorough`, or delete backups/{}.json. Nothing "
      "was removed",
      manifest.id, MessageOf(damage), manifest.id);
}

class Sweep {
 public:
  Sweep(Packs& packs, const Walk& walk, bool dry_run)
      : packs_(packs), walk_(walk), dry_run_(dry_run) {}

  // Returns the packs that are no longer needed. What is needed of them is in new ones.
  absl::StatusOr<std::set<std::string>> Run(PruneReport& report) {
    const auto count = static_cast<uint32_t>(packs_.names().size());
    std::vector<uint32_t> going;
    // Chosen before any is added, since that makes further copies.
    for (const auto& [id, need] : walk_.needed()) {
      Packs::Place place;
      if (packs_.IsRepeated(id) && packs_.Read(id, need.kind, &place).ok()) chosen_[id] = place;
    }
    for (uint32_t pack = 0; pack < count; ++pack) {
      const absl::StatusOr<Packs::Contents> contents = packs_.ContentsOf(pack);
      if (absl::IsDataLoss(contents.status())) {
        going.push_back(pack);  // all that is needed has been found in others
        continue;
      }
      WK_RETURN_IF_ERROR(contents.status());
      WK_ASSIGN_OR_RETURN(const bool goes, Thin(*contents, report));
      if (goes) going.push_back(pack);
    }
    WK_RETURN_IF_ERROR(packs_.Flush());
    std::set<std::string> names;
    for (const uint32_t pack : going) names.insert(packs_.names()[pack]);
    // A new pack may be the very one that a prune which was cut short had written.
    for (size_t pack = count; pack < packs_.names().size(); ++pack)
      names.erase(packs_.names()[pack]);
    return names;
  }

 private:
  absl::StatusOr<bool> Thin(const Packs::Contents& contents, PruneReport& report) {
    Packs::Contents needed;
    uint64_t bytes = 0;
    uint64_t waste = 0;
    bool superseded = false;
    for (const auto& [id, place] : contents) {
      const bool has_better = chosen_.contains(id) && chosen_.at(id) != place;
      superseded = superseded || has_better;
      bytes += place.size;
      if (has_better || !walk_.needed().contains(id)) {
        waste += place.size;
      } else {
        needed.emplace_back(id, place);
      }
    }
    if (!superseded && static_cast<double>(waste) <= kMostWaste * static_cast<double>(bytes))
      return false;
    report.freed_bytes += waste;
    for (size_t i = 0; !dry_run_ && i < needed.size(); ++i) {
      WK_ASSIGN_OR_RETURN(const std::string blob, packs_.ReadAt(needed[i].second));
      WK_RETURN_IF_ERROR(packs_.Add(needed[i].first, blob));
    }
    return true;
  }

  Packs& packs_;
  const Walk& walk_;
  bool dry_run_;
  std::map<BlobId, Packs::Place> chosen_;
};

}  // namespace

absl::StatusOr<PruneReport> Prune(const std::filesystem::path& path, const Retention& retention,
                                  bool dry_run) {
  WK_ASSIGN_OR_RETURN(
      const auto repository,
      Repository::Open(path, dry_run ? Repository::Access::kRead : Repository::Access::kWrite));
  if (!repository->damaged_manifests().empty()) {
    return Damaged(
        "{} is damaged, so what it needs is unknown; copy it back or delete it. Nothing was "
        "removed",
        repository->damaged_manifests().front());
  }
  if (repository->backups().empty()) return Refused("{} has no backups", path.string());
  WK_ASSIGN_OR_RETURN(Packs * packs, repository->OpenPacks());
  const std::set<std::string> kept = ToKeep(repository->backups(), retention);
  PruneReport report{.remarks = repository->faults()};
  Walk walk(*packs);
  Walk going_walk(*packs);
  std::map<std::string, const Manifest*> newest;
  for (const Manifest& manifest : repository->backups()) {
    (kept.contains(manifest.id) ? report.kept : report.removed).push_back(manifest.id);
    if (kept.contains(manifest.id)) {
      WK_RETURN_IF_ERROR(CheckWhole(walk, manifest));
      newest[manifest.only_world] = &manifest;
    } else {
      going_walk.Through(manifest, [](const auto&, const auto&) {});
    }
  }
  // What the newest shares with those that go is no worse there, so only the rest is read.
  going_walk.ReadRecordsFromNowOn();
  for (const auto& [world, manifest] : newest) {
    if (!report.removed.empty()) WK_RETURN_IF_ERROR(CheckWhole(going_walk, *manifest));
  }
  WK_ASSIGN_OR_RETURN(const std::set<std::string> going, Sweep(*packs, walk, dry_run).Run(report));
  if (!dry_run)
    WK_RETURN_IF_ERROR(repository->Remove({report.removed.begin(), report.removed.end()}, going));
  return report;
}

}  // namespace worldkeep::backup
