// The moments of a world: its snapshots, its commits, and how many of those came when.
#include <algorithm>
#include <set>

#include "console/api/routes.h"
#include "records/when.h"

namespace worldkeep::console {
namespace {

Answer ResolveMoment(Visit& visit) {
  WK_ASSIGN_OR_RETURN(const WorldInfo world, visit.World());
  WK_ASSIGN_OR_RETURN(const When when, ParseWhen(visit.Get("when")));
  WK_ASSIGN_OR_RETURN(const Point point, visit.store().Resolve({when, {world.name}}));
  return Json({{"revision", Number(point.revision.number)}, {"time", Time(point.time)}});
}

// Those at which the world was there, less those of jobs that had nothing to do with it.
absl::StatusOr<std::vector<SnapshotInfo>> PointsOf(RemoteStore& store, const WorldInfo& world,
                                                   uint64_t epoch) {
  WK_ASSIGN_OR_RETURN(std::vector<SnapshotInfo> snapshots, store.ListSnapshots());
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, store.ListJobs(""));
  const auto has_it = [&world](const std::vector<std::string>& names) {
    return std::ranges::count(names, world.name) > 0;
  };
  std::set<std::string> of_jobs;
  for (const Job& job : jobs) {
    if (job.worlds.empty() || has_it(job.worlds)) of_jobs.insert(job.SnapshotName());
  }
  std::erase_if(snapshots, [&](const SnapshotInfo& each) {
    return each.expires ? !has_it(each.imported) && !of_jobs.contains(each.name)
                        : each.worlds && !has_it(*each.worlds);
  });
  // They come by revision. A restore point of the world shows that it was there.
  const auto imported = std::ranges::find_if(
      snapshots, [](const SnapshotInfo& each) { return !each.imported.empty(); });
  snapshots.erase(
      snapshots.begin(),
      std::partition_point(snapshots.begin(), imported, [&](const SnapshotInfo& each) {
        const absl::StatusOr<UniverseInfo> then = store.DescribeAsOf({epoch, each.revision});
        return then.ok() && then->FindWorld(world.name) == nullptr &&
               std::ranges::count(then->worlds, world.id, &WorldInfo::id) == 0;
      }));
  return snapshots;
}

// The commits of the universe in each of equal spans. It costs the same however many there are.
absl::StatusOr<Array> Activity(RemoteStore& store, const std::string& world, WallTime from,
                               const Point& now, uint64_t oldest) {
  constexpr int kSpans = 72;
  Array counts;
  uint64_t last = oldest;
  for (int i = 0; i <= kSpans; ++i) {
    const absl::StatusOr<Point> point =
        i == kSpans ? now : store.Resolve({When(from + (now.time - from) / kSpans * i), {world}});
    if (!absl::IsOutOfRange(point.status())) WK_RETURN_IF_ERROR(point.status());
    const uint64_t reached = std::max(last, point.ok() ? point->revision.number : 0);
    if (i > 0) counts.push_back(Number(reached - last));
    last = reached;
  }
  return counts;
}

Answer DescribeTimeline(Visit& visit) {
  constexpr size_t kMostPoints = 2000;
  RemoteStore& store = visit.store();
  WK_ASSIGN_OR_RETURN(const WorldInfo world, visit.World());
  WK_ASSIGN_OR_RETURN(const Point now, store.Resolve({When(), {world.name}}));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, store.DescribeHistory());
  WK_ASSIGN_OR_RETURN(std::vector<SnapshotInfo> snapshots,
                      PointsOf(store, world, now.revision.epoch));
  std::ranges::stable_sort(snapshots, std::greater(), [](const SnapshotInfo& each) {
    return std::pair(each.time, each.revision);
  });
  WallTime first = history.oldest.time;
  if (first == WallTime())
    first = store.Resolve({When(uint64_t{1}), {world.name}}).value_or(now).time;
  Array points;
  for (const SnapshotInfo& each : snapshots) {
    if (each.time != WallTime()) first = std::min(first, each.time);
    if (points.size() == kMostPoints) continue;
    points.emplace_back(Document{{"name", Text(each.name)},
                                 {"kind", !each.imported.empty() ? "import"
                                          : each.expires         ? "job"
                                                                 : "snapshot"},
                                 {"revision", Number(each.revision)},
                                 {"time", Time(each.time)},
                                 {"author", Text(each.author)},
                                 {"partial", each.partial}});
  }
  const std::chrono::hours span(visit.Integer<uint16_t>("hours").value_or(UINT16_MAX));
  const WallTime from =
      std::min(std::max(first, now.time - span), now.time - std::chrono::seconds(1));
  WK_ASSIGN_OR_RETURN(Array activity,
                      Activity(store, world.name, from, now, history.oldest.revision.number));
  return Json({{"from", Time(from)},
               {"to", Time(now.time)},
               {"points", std::move(points)},
               {"activity", std::move(activity)}});
}

Answer ListCommits(Visit& visit) {
  constexpr uint32_t kPage = 30;
  WK_ASSIGN_OR_RETURN(const WorldInfo world, visit.World());
  WK_ASSIGN_OR_RETURN(const Revision up_to, visit.RevisionAt());
  WK_ASSIGN_OR_RETURN(
      const LogPage page,
      visit.store().Log({.scope = {world.name}, .up_to = up_to.number, .limit = kPage}));
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, visit.store().ListJobs(""));
  Array commits;
  uint64_t next = page.next;
  std::set<const Job*> shown;
  for (const LogEntry& entry : page.entries) {
    const auto job = std::ranges::find_if(jobs, [&](const Job& each) {
      return each.author == entry.author && each.before < entry.revision &&
             entry.revision <= each.after;
    });
    Document commit = {
        {"revision", Number(entry.revision)}, {"before", Number(entry.revision - 1)},
        {"time", Time(entry.time)},           {"author", Text(entry.author)},
        {"event", Text(entry.event)},         {"changes", Number(entry.change_count)}};
    // The moments within a job have only a part of it, so it is one entry.
    if (job != jobs.end()) {
      if (entry.change_count == 0 || !shown.insert(&*job).second) continue;
      commit = {
          {"revision", Number(job->after)},   {"before", Number(job->before)},
          {"time", Time(job->time)},          {"author", Text(entry.author)},
          {"event", NameOf(job->order.kind)}, {"changes", Number(job->step.report.changes())}};
      next = std::min(next, job->before);
    }
    const auto column = std::ranges::find(entry.changes, ObjectKind::kColumn,
                                          [](const auto& each) { return each.address.kind; });
    commit.Append("place", column == entry.changes.end()
                               ? Value()
                               : Place(BlockInColumn(column->address.column, IndexInMap(16, 16))));
    commits.emplace_back(std::move(commit));
  }
  return Json({{"commits", std::move(commits)}, {"next", Number(next)}});
}

Answer MakeSnapshot(Visit& visit) {
  WK_ASSIGN_OR_RETURN(const Revision at, visit.RevisionAt());
  WK_RETURN_IF_ERROR(
      visit.store()
          .CreateSnapshot({visit.Get("name"), visit.Has("at") ? at : Revision(), visit.author()})
          .status());
  return Json({});
}

Answer DropSnapshot(Visit& visit) {
  WK_RETURN_IF_ERROR(visit.store().DeleteSnapshot(visit.Get("name")));
  return Json({});
}

}  // namespace

void AddTimeline(Routes& routes) {
  routes["GET moment"] = ResolveMoment;
  routes["GET timeline"] = DescribeTimeline;
  routes["GET commits"] = ListCommits;
  routes["POST snapshot"] = MakeSnapshot;
  routes["DELETE snapshot"] = DropSnapshot;
}

}  // namespace worldkeep::console
