#include "console/tiles/column_index.h"

#include "util/errors.h"

namespace worldkeep::console {
namespace {

constexpr size_t kMostRegions = 16'384;
constexpr size_t kMostChanges = 1024;

ColumnPos RegionOf(ColumnPos column) { return {column.x >> 5, column.z >> 5}; }

ColumnPos ColumnIn(ColumnPos region, int slot) {
  return {region.x << 5 | (slot & 31), region.z << 5 | slot >> 5};
}

void Widen(std::optional<Area>& area, const Area& more) {
  const auto [min, max] = area.value_or(more);
  area = {{std::min(min.x, more.min.x), std::min(min.z, more.min.z)},
          {std::max(max.x, more.max.x), std::max(max.z, more.max.z)}};
}

struct Changed {
  std::map<ColumnPos, std::optional<Area>> areas{};  // by region
  bool files = false;
};

// None if the log does not tell it all, or is longer than a listing.
absl::StatusOr<std::optional<Changed>> ChangesSince(RemoteStore& store, uint64_t after,
                                                    const Moment& now) {
  constexpr int kMostPages = 4;
  Changed changed;
  LogQuery query{.scope = {now.world.name}, .after = after, .up_to = now.revision.number};
  for (int pages = 0; query.up_to != 0; ++pages) {
    if (pages == kMostPages) return std::nullopt;
    WK_ASSIGN_OR_RETURN(const LogPage page, store.Log(query));
    for (const LogEntry& entry : page.entries) {
      if (entry.changes.empty() || entry.changes.size() < entry.change_count) return std::nullopt;
      for (const auto& [address, effect] : entry.changes) {
        changed.files = changed.files || address.is_resource();
        if (address.kind == ObjectKind::kColumn)
          Widen(changed.areas[RegionOf(address.column)], {address.column, address.column});
      }
    }
    query.up_to = page.next;
  }
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, store.DescribeHistory());
  if (history.oldest.revision.number > after) return std::nullopt;
  return changed;
}

}  // namespace

uint64_t ColumnIndex::StampOf(ColumnPos column) const {
  const auto found = regions_.find(RegionOf(column));
  return found == regions_.end() ? 0 : found->second->stamps[IndexInMap(column.x, column.z)];
}

void ColumnIndex::ForEachRegion(const Area& area,
                                absl::FunctionRef<void(ColumnPos, const Region&)> visit) const {
  const Area regions{RegionOf(area.min), RegionOf(area.max)};
  for (auto each = regions_.lower_bound(regions.min);
       each != regions_.end() && each->first <= regions.max; ++each) {
    if (regions.Contains(each->first)) visit(each->first, *each->second);
  }
}

void ColumnIndex::ForEach(const Area& area,
                          absl::FunctionRef<void(ColumnPos, uint64_t)> visit) const {
  ForEachRegion(area, [&](ColumnPos place, const Region& region) {
    for (int slot = 0; slot < kMapCells; ++slot) {
      if (region.stamps[slot] != 0 && area.Contains(ColumnIn(place, slot)))
        visit(ColumnIn(place, slot), region.stamps[slot]);
    }
  });
}

uint64_t ColumnIndex::Fingerprint(const Area& area) const {
  uint64_t sum = 0;
  if (int64_t{area.max.x} - area.min.x < kSectionSize - 1) {
    ForEach(area, [&sum](ColumnPos /*column*/, uint64_t stamp) { sum += stamp; });
  } else {
    ForEachRegion(area, [&sum](ColumnPos /*place*/, const Region& region) {
      sum += region.summary.fingerprint;
    });
  }
  return sum;
}

std::optional<std::vector<Area>> ColumnIndex::ChangedSince(uint64_t revision) const {
  if (!moment_.live || revision < followed_from_ || revision > moment_.revision.number)
    return std::nullopt;
  std::vector<Area> areas;
  for (const auto& [until, area] : changes_) {
    if (until > revision) areas.push_back(area);
  }
  return areas;
}

ColumnIndex::Summary ColumnIndex::Summarize() const {
  Summary all{0, looks_.edition};
  for (const auto& [place, region] : regions_) {
    all.columns += region->summary.columns;
    all.fingerprint += region->summary.fingerprint;
    Widen(all.bounds, region->summary.bounds.value_or(Area()));
  }
  return all;
}

absl::Status ColumnIndex::Read(RemoteStore& store, const std::optional<Area>& area,
                               const ColumnIndex* similar) {
  std::map<ColumnPos, Region> read;
  if (area) {
    const ColumnPos place = RegionOf(area->min);
    Region& region = read[place];
    if (regions_.contains(place)) region.stamps = regions_.at(place)->stamps;
    area->ForEach([&region](ColumnPos at) { region.stamps[IndexInMap(at.x, at.z)] = 0; });
  }
  ListRequest request{ObjectKind::kColumn, moment_.world.name, area};
  do {
    WK_ASSIGN_OR_RETURN(const Listing page, store.ListAsOf(moment_.revision, request));
    for (const ListedObject& each : page.objects) {
      const ColumnPos at = each.address.column;
      read[RegionOf(at)].stamps[IndexInMap(at.x, at.z)] =
          KeyOf({moment_.revision.epoch, each.stamp.owner, each.stamp.revision, Pair(at.x, at.z)});
    }
    if (read.size() > kMostRegions)
      return FailedPrecondition(
          "world \"{}\" has land in more than {} squares of 1,024 blocks, which is the limit of "
          "the console's map",
          request.owner, kMostRegions);
    request.page = page.next_page;
  } while (!request.page.empty());
  for (auto& [place, region] : read) {
    Summary& summary = region.summary;
    for (int slot = 0; slot < kMapCells; ++slot) {
      if (region.stamps[slot] == 0) continue;
      ++summary.columns;
      summary.fingerprint += region.stamps[slot];
      Widen(summary.bounds, {ColumnIn(place, slot), ColumnIn(place, slot)});
    }
    const bool same = similar != nullptr && similar->regions_.contains(place) &&
                      similar->regions_.at(place)->stamps == region.stamps;
    regions_[place] = same ? similar->regions_.at(place) : std::make_shared<Region>(region);
    if (summary.columns == 0) regions_.erase(place);
  }
  return absl::OkStatus();
}

absl::StatusOr<Indexes::Shared> Indexes::Build(RemoteStore& store, const Moment& moment,
                                               const ColumnIndex* earlier) {
  std::optional<Changed> changed;
  if (earlier != nullptr && moment.live) {
    WK_ASSIGN_OR_RETURN(changed, ChangesSince(store, earlier->moment_.revision.number, moment));
  }
  const auto index =
      changed ? std::make_shared<ColumnIndex>(*earlier) : std::make_shared<ColumnIndex>();
  index->moment_ = moment;
  if (!changed || changed->files) {
    WK_ASSIGN_OR_RETURN(index->looks_, looks_(store, moment.world));
  }
  if (!changed && moment.exists) WK_RETURN_IF_ERROR(index->Read(store, std::nullopt, earlier));
  if (!changed || index->looks_.edition != earlier->looks_.edition)
    index->followed_from_ = moment.revision.number;
  for (const auto& [place, area] : changed.value_or(Changed()).areas) {
    WK_RETURN_IF_ERROR(index->Read(store, area, earlier));
    index->changes_.emplace_back(moment.revision.number, area.value_or(Area()));
  }
  for (; index->changes_.size() > kMostChanges; index->changes_.pop_front())
    index->followed_from_ = std::max(index->followed_from_, index->changes_.front().first);
  return index;
}

absl::StatusOr<Indexes::Shared> Indexes::Of(RemoteStore& store, const Moment& moment,
                                            std::chrono::milliseconds slack) {
  const uint64_t world = KeyOf({moment.revision.epoch, moment.world.id});
  const std::shared_ptr<Slot> present = present_.Add(world, std::make_shared<Slot>(), 1);
  Shared latest;
  if (!moment.live) {
    const MutexLock lock(present->mutex);
    latest = present->index;
  }
  const std::shared_ptr<Slot> slot =
      moment.live ? present
                  : past_.Add(KeyOf({world, moment.revision.number}), std::make_shared<Slot>(), 1);
  const MutexLock lock(slot->mutex);
  const auto now = std::chrono::steady_clock::now();
  if (slot->index != nullptr && (slot->index->moment_.revision.number >= moment.revision.number ||
                                 now < slot->checked + slack))
    return slot->index;
  WK_ASSIGN_OR_RETURN(slot->index,
                      Build(store, moment, (moment.live ? slot->index : latest).get()));
  slot->checked = now;
  return slot->index;
}

}  // namespace worldkeep::console
