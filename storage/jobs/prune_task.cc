#include "worldkeep/storage/jobs/prune_task.h"

#include <algorithm>
#include <cmath>

#include "worldkeep/chunks/internal/history/scope_walk.h"
#include "worldkeep/chunks/internal/unread.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

bool LiesBeyond(ColumnPos column, const JobOrder::Beyond& beyond) {
  const auto gap = [](int32_t of_column, int32_t block) {
    const int64_t first = int64_t{of_column} * kSectionSize;
    return static_cast<double>(std::clamp<int64_t>(block, first, first + kSectionSize - 1) - block);
  };
  return std::hypot(gap(column.x, beyond.x), gap(column.z, beyond.z)) > beyond.radius;
}

}  // namespace

absl::StatusOr<JobTask> PruneTask(const JobOrder& order) {
  if (order.scope.world.empty() || !order.scope.group.empty())
    return Invalid("a prune is of one world");
  if (!order.scope.area && !order.beyond && !order.untouched)
    return Invalid("say which columns to prune: an area, a distance, or those that are untouched");
  JobTask task;
  task.wants = [order](const ListedPair& pair) {
    if (pair.address.kind != ObjectKind::kColumn || !pair.is_there()) return false;
    if (order.untouched && (pair.now->edited || pair.now->damaged)) return false;
    return !order.beyond || LiesBeyond(pair.address.column, *order.beyond);
  };
  task.decide = [force = order.force](
                    const ListedPair& pair, const StoredObject&,
                    const StoredObject& now) -> absl::StatusOr<std::optional<JobChange>> {
    JobChange change;
    // Nobody can have seen what it holds.
    const absl::Status unread =
        At(pair.address.ToString(),
           RefuseUnread(
               UnreadPartsOf(now.records, kCellsAndHolders).value_or(std::vector<UnreadPart>())));
    if (!unread.ok() && !force)
      return Refused("{}; --force prunes it all the same", MessageOf(unread));
    if (!unread.ok()) change.caveat = "pruned unseen: " + MessageOf(unread);
    change.write.restores = true;  // so that a damaged head does not refuse it
    for (const Record& record : now.records) change.counts["bytes"] += record.payload.size();
    ++change.counts[pair.now->edited     ? "columns that were changed here"
                    : pair.now->imported ? "columns as they were imported, built on or not"
                                         : "columns as they were first saved"];
    return std::optional(std::move(change));
  };
  return task;
}

}  // namespace worldkeep
