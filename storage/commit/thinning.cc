#include "storage/commit/thinning.h"

#include <algorithm>

#include "records/retention.h"
#include "storage/history/past.h"
#include "storage/state/job_table.h"
#include "storage/state/pins.h"

namespace worldkeep {
namespace {

constexpr Retention kRestorePoints{
    .last = 48, .hourly = 48, .daily = 30, .weekly = 26, .monthly = 1200};

// As revisions. Each save has a series of its own.
std::set<uint64_t> PointsToKeep(const UniverseState& now) {
  std::map<std::string, std::vector<const Job*>> all;
  for (const Job* job : now.jobs->points) {
    if (!job->worlds.empty()) all[job->worlds.front()].push_back(job);
  }
  std::set<uint64_t> named;
  for (const auto& [id, pin] : now.pins->all()) {
    if (!pin.of_point && !pin.narrow) named.insert(pin.revision);
  }
  std::set<uint64_t> kept;
  for (const auto& [world, series] : all) {
    std::vector<WallTime> dates(series.size());
    std::ranges::transform(series, dates.begin(), &Job::time);
    const std::vector<bool> keeps = kRestorePoints.Keeps(dates);
    for (size_t i = 0; i < series.size(); ++i) {
      const RestorePoint& point = series[i]->point;
      const bool last_whole =
          !point.partial && i + 1 < series.size() && series[i + 1]->point.partial;
      // A view is read by its job and its bases, so they stay while anything can read it.
      const bool readable = series[i]->after >= now.universe.trimmed_to;
      const bool stays =
          keeps[i] || i == 0 || last_whole || (point.is_view() && named.contains(series[i]->after));
      if (stays) kept.insert(series[i]->after);
      if (stays || readable) kept.insert(point.bases.begin(), point.bases.end());
    }
  }
  return kept;
}

}  // namespace

void ThinRestorePoints(Transaction& transaction) {
  UniverseState& now = transaction.next();
  std::set<uint64_t> wanted = PointsToKeep(now);
  std::vector<uint64_t> going;
  std::vector<Pin> coming;
  const std::vector<const Owner*> floored = now.catalog->Of(Catalog::Kind::kFloored);
  for (const auto& [id, pin] : now.pins->all()) {
    if (!pin.of_point) continue;
    const bool stays = wanted.erase(pin.revision) > 0;
    // What a pin keeps is looked at again only when its id is gone.
    Pin blinded = pin;
    for (const Owner* owner : floored) {
      if (owner->created <= pin.revision && owner->floor > pin.revision)
        blinded.blind.insert(owner->id);
    }
    if (stays && blinded.blind == pin.blind) continue;
    going.push_back(id);
    if (stays) coming.push_back(std::move(blinded));
  }
  for (const uint64_t revision : wanted) {
    if (CheckInHistory(now, revision).ok())
      coming.push_back({.revision = revision, .of_point = true});
  }
  if (going.empty() && coming.empty()) return;
  Pins& pins = Edit(now.pins);
  for (Pin& pin : coming) {
    pin.id = Uuid::Random().low | kPinBit;
    pins.Add(std::move(pin), now, transaction.unversioned());
  }
  for (const uint64_t id : going) pins.Remove(id, transaction.unversioned());
}

}  // namespace worldkeep
