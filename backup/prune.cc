// Prune: choosing the backups to keep, and removing what only the others need.

#include <map>

#include "backup/backup.h"
#include "backup/repository.h"
#include "backup/walk.h"
#include "util/errors.h"

namespace worldkeep::backup {
namespace {

// A pack is written anew once more than this share of it is not needed.
constexpr double kMostWaste = 0.1;

using SeriesKey = std::tuple<uint64_t, uint64_t, std::string>;

SeriesKey SeriesOf(const Manifest& manifest) {
  return {manifest.settings.universe, manifest.revision.epoch, manifest.only_world};
}

std::set<std::string> ToKeep(const std::vector<Manifest>& backups, const Retention& retention,
                             std::optional<uint64_t> schedule) {
  std::set<std::string> kept;
  std::map<SeriesKey, std::vector<const Manifest*>> all;
  for (const Manifest& each : backups) {
    if (schedule && (!each.scheduled || each.settings.universe != *schedule)) {
      kept.insert(each.id);
    } else {
      all[SeriesOf(each)].push_back(&each);
    }
  }
  for (const auto& [key, series] : all) {
    std::vector<WallTime> dates(series.size());
    std::ranges::transform(series, dates.begin(), &Manifest::time);
    const std::vector<bool> keeps = retention.Keeps(dates);
    // The newest complete backup is always kept, and so is the newest that has each world.
    bool has_whole = false;
    std::set<std::string> worlds;
    for (size_t i = series.size(); i-- > 0;) {
      const Manifest& each = *series[i];
      const bool whole = each.left_out == 0 && each.notes.empty();
      const auto is_last = [&](const WorldInfo& world) {
        return !worlds.contains(world.name) && !world.name.starts_with(kInstancePrefix);
      };
      if (!keeps[i] && (!whole || has_whole) && std::ranges::none_of(each.worlds, is_last))
        continue;
      kept.insert(each.id);
      has_whole = has_whole || whole;
      for (const WorldInfo& world : each.worlds) worlds.insert(world.name);
    }
  }
  return kept;
}

// If a backup that stays is damaged, one that would be removed may be the last good copy.
absl::Status CheckWhole(Walk& walk, const Manifest& manifest) {
  absl::Status damage;
  walk.Through(manifest, [&damage](const std::string& what, const absl::Status& cause) {
    damage.Update(At(what, cause));
  });
  if (damage.ok()) return damage;
  return DataLoss(
      "backup {}: {}; repair it with `backup create --thorough`, or delete backups/{}.json. "
      "Nothing was removed",
      manifest.id, MessageOf(damage), manifest.id);
}

using Copies = std::map<BlobId, Packs::Place>;  // which one stays, of a blob that has several

// What is needed of a pack that is to be written anew, or nothing if it stays. Counts what is
// freed.
std::optional<Packs::Contents> Thin(const Packs::Contents& contents, const Walk& walk,
                                    const Copies& chosen, PruneReport& report) {
  Packs::Contents needed;
  uint64_t bytes = 0;
  uint64_t waste = 0;
  bool superseded = false;
  for (const auto& [id, place] : contents) {
    const bool has_better = chosen.contains(id) && chosen.at(id) != place;
    superseded = superseded || has_better;
    bytes += place.size;
    if (has_better || !walk.needed().contains(id)) {
      waste += place.size;
    } else {
      needed.emplace_back(id, place);
    }
  }
  if (!superseded && static_cast<double>(waste) <= kMostWaste * static_cast<double>(bytes))
    return std::nullopt;
  report.freed_bytes += waste;
  return needed;
}

// Returns the packs that are no longer needed. What is needed of them is in new ones.
absl::StatusOr<std::set<std::string>> CollectPacks(Packs& packs, const Walk& walk, bool dry_run,
                                                   PruneReport& report) {
  const auto count = static_cast<uint32_t>(packs.names().size());
  // Chosen before any is added, since that makes further copies.
  Copies chosen;
  for (const auto& [id, need] : walk.needed()) {
    Packs::Place place;
    if (packs.IsRepeated(id) && packs.Read(id, need.kind, &place).ok()) chosen[id] = place;
  }
  std::set<std::string> going;
  for (uint32_t pack = 0; pack < count; ++pack) {
    const absl::StatusOr<Packs::Contents> contents = packs.ContentsOf(pack);
    if (absl::IsDataLoss(contents.status())) {
      going.insert(packs.names()[pack]);  // all that is needed has been found in others
      continue;
    }
    WK_RETURN_IF_ERROR(contents.status());
    const std::optional<Packs::Contents> needed = Thin(*contents, walk, chosen, report);
    if (!needed) continue;
    going.insert(packs.names()[pack]);
    if (dry_run) continue;
    for (const auto& [id, place] : *needed) {
      WK_ASSIGN_OR_RETURN(const std::string blob, packs.ReadAt(place));
      WK_RETURN_IF_ERROR(packs.Add(id, blob));
    }
  }
  WK_RETURN_IF_ERROR(packs.Flush());
  // A new pack may be the very one that a prune which was cut short had written.
  for (size_t pack = count; pack < packs.names().size(); ++pack) going.erase(packs.names()[pack]);
  return going;
}

using Choice =
    absl::FunctionRef<absl::StatusOr<std::set<std::string>>(const std::vector<Manifest>&)>;

absl::StatusOr<PruneReport> KeepOnly(const std::filesystem::path& path, Choice choose,
                                     bool dry_run) {
  WK_ASSIGN_OR_RETURN(
      const auto repository,
      Repository::Open(path, dry_run ? Repository::Access::kRead : Repository::Access::kWrite));
  if (!repository->damaged_manifests().empty()) {
    return DataLoss(
        "{} is damaged, so what it needs is unknown; copy it back or delete it. Nothing was "
        "removed",
        repository->damaged_manifests().front());
  }
  if (repository->backups().empty()) return FailedPrecondition("{} has no backups", path.string());
  WK_ASSIGN_OR_RETURN(Packs * packs, repository->OpenPacks());
  WK_ASSIGN_OR_RETURN(const std::set<std::string> kept, choose(repository->backups()));
  PruneReport report{.notes = repository->faults()};
  Walk walk(*packs);
  Walk going_walk(*packs);
  std::map<SeriesKey, const Manifest*> newest;
  for (const Manifest& manifest : repository->backups()) {
    (kept.contains(manifest.id) ? report.kept : report.removed).push_back(manifest.id);
    if (kept.contains(manifest.id)) {
      WK_RETURN_IF_ERROR(CheckWhole(walk, manifest));
      newest[SeriesOf(manifest)] = &manifest;
    } else {
      going_walk.Through(manifest, [](const auto&, const auto&) {});
    }
  }
  // A record that is shared with a removed backup is no better there, so only the rest is read.
  going_walk.ReadRecordsFromNowOn();
  for (const auto& [world, manifest] : newest) {
    if (!report.removed.empty()) WK_RETURN_IF_ERROR(CheckWhole(going_walk, *manifest));
  }
  WK_ASSIGN_OR_RETURN(const std::set<std::string> going,
                      CollectPacks(*packs, walk, dry_run, report));
  if (!dry_run)
    WK_RETURN_IF_ERROR(repository->Remove({report.removed.begin(), report.removed.end()}, going));
  return report;
}

}  // namespace

absl::StatusOr<PruneReport> Prune(const std::filesystem::path& path, const Retention& retention,
                                  bool dry_run, std::optional<uint64_t> schedule) {
  return KeepOnly(
      path, [&](const auto& backups) { return ToKeep(backups, retention, schedule); }, dry_run);
}

absl::StatusOr<PruneReport> Delete(const std::filesystem::path& path, const std::string& id,
                                   bool dry_run) {
  const auto others = [&id](const auto& backups) -> absl::StatusOr<std::set<std::string>> {
    std::set<std::string> kept;
    for (const Manifest& each : backups) kept.insert(each.id);
    if (kept.erase(id) == 0)
      return FailedPrecondition(
          "there is no backup {}; `worldkeep backup list` shows those that there are", id);
    return kept;
  };
  return KeepOnly(path, others, dry_run);
}

}  // namespace worldkeep::backup
