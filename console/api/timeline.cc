// The moments of a world: its snapshots, its commits, and how many of those came when.
#include <algorithm>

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

bool IsOf(const SnapshotInfo& snapshot, const std::string& world) {
  const auto has = [&world](const std::vector<std::string>& names) {
    return std::ranges::count(names, world) > 0;
  };
  return (snapshot.imported.empty() || has(snapshot.imported)) &&
         (!snapshot.worlds || has(*snapshot.worlds));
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
  WK_ASSIGN_OR_RETURN(std::vector<SnapshotInfo> snapshots, store.ListSnapshots());
  std::erase_if(snapshots, [&](const SnapshotInfo& each) { return !IsOf(each, world.name); });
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
  Array commits;
  for (const LogEntry& entry : page.entries) {
    const auto column = std::ranges::find(entry.changes, ObjectKind::kColumn,
                                          [](const auto& each) { return each.address.kind; });
    commits.emplace_back(Document{
        {"revision", Number(entry.revision)},
        {"time", Time(entry.time)},
        {"author", Text(entry.author)},
        {"event", Text(entry.event)},
        {"changes", Number(entry.change_count)},
        {"place", column == entry.changes.end()
                      ? Value()
                      : Place(BlockInColumn(column->address.column, IndexInMap(16, 16)))}});
  }
  return Json({{"commits", std::move(commits)}, {"next", Number(page.next)}});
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
