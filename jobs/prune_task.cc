#include "jobs/prune_task.h"

#include <algorithm>
#include <cmath>

#include "chunks/holder_values.h"
#include "chunks/unread.h"
#include "compare/scope_walk.h"
#include "records/record_documents.h"
#include "util/errors.h"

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

absl::StatusOr<PruneChoice> PruneChoice::Make(RecordReader& reader, const JobOrder& order) {
  constexpr uint32_t kWidestMargin = 4096;
  if (order.scope.world.empty() || !order.scope.group.empty())
    return Invalid("a prune is of one world");
  if (!order.scope.area && !order.beyond && !order.untouched && order.keep_blocks.empty())
    return Invalid(
        "say which columns to prune: an area, a distance, those without some blocks, or those that "
        "are untouched");
  if (order.margin > kWidestMargin)
    return Invalid("the margin is at most {} blocks", kWidestMargin);
  PruneChoice choice(order);
  ListRequest around{ObjectKind::kColumn, order.scope.world};
  if (const std::optional<Area>& area = order.scope.area)
    around.area = {Area::Around(area->min, choice.reach()).min,
                   Area::Around(area->max, choice.reach()).max};
  if (order.untouched) {
    WK_RETURN_IF_ERROR(reader.ListAll(around, [&](const Listing& listing) {
      for (const ListedObject& column : listing.objects) {
        if (column.imported && order.scope.Contains(column.address)) ++choice.unknown_;
        if (order.margin > 0 && choice.IsTouched(column))
          choice.kept_.insert(column.address.column);
      }
      return absl::OkStatus();
    }));
  }
  if (order.keep_blocks.empty()) return choice;
  std::vector<std::string> gaps;  // the job lists them
  WK_RETURN_IF_ERROR(reader.LoadAll(around, gaps, [&](const StoredObject& column) {
    auto patterns = choice.PatternsIn(column);
    if (!patterns || !patterns->empty()) choice.kept_.insert(column.address.column);
    if (patterns) choice.matched_.merge(*patterns);
    return absl::OkStatus();
  }));
  return choice;
}

int32_t PruneChoice::reach() const {
  return static_cast<int32_t>((order_.margin + kSectionSize - 1) / kSectionSize);
}

// A save does not say whether a player has changed a column.
bool PruneChoice::IsTouched(const ListedObject& column) const {
  return order_.untouched && (column.edited || column.damaged || column.imported);
}

bool PruneChoice::MayGo(const ListedObject& column) const {
  const ColumnPos at = column.address.column;
  if (IsTouched(column) || (order_.beyond && !LiesBeyond(at, *order_.beyond))) return false;
  const auto [min, max] = Area::Around(at, reach());
  for (int64_t x = min.x; x <= max.x; ++x) {
    const auto near = kept_.lower_bound({static_cast<int32_t>(x), min.z});
    if (near != kept_.end() && near->x == x && near->z <= max.z) return false;
  }
  return true;
}

std::optional<std::set<std::string>> PruneChoice::PatternsIn(const StoredObject& column) const {
  absl::StatusOr<Document> outline =
      column.status.ok() ? UnpackOutline(column.records) : column.status;
  if (!outline.ok() || !UnreadPartsOf(*outline, kBlocks).empty()) return std::nullopt;
  std::set<std::string> found;
  for (const SectionSlot& section : SectionsOf(*outline)) {
    const auto* holder = section.holder->As<Document>();
    const Array* keys = holder == nullptr ? nullptr : PaletteKeys(*holder, "Block", "Blocks");
    for (size_t i = 0; keys != nullptr && i < keys->size(); ++i) {
      const auto* name = (*keys)[i].As<std::string>();
      if (name == nullptr || *name == kEmpty) continue;
      for (const std::string& pattern : order_.keep_blocks) {
        if (MatchesBlock(pattern, *name)) found.insert(pattern);
      }
    }
  }
  return found;
}

// What cannot be read may have them.
bool PruneChoice::HasBlocksToKeep(const StoredObject& column) const {
  return !order_.keep_blocks.empty() && PatternsIn(column) != std::set<std::string>();
}

std::vector<std::string> PruneChoice::Unmatched() const {
  std::vector<std::string> patterns = order_.keep_blocks;
  std::erase_if(patterns, [this](const std::string& each) { return matched_.contains(each); });
  return patterns;
}

absl::StatusOr<JobTask> PruneTask(RecordStore& store, const JobOrder& order) {
  WK_ASSIGN_OR_RETURN(PruneChoice made, PruneChoice::Make(store, order));
  const auto choice = std::make_shared<const PruneChoice>(std::move(made));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  const WorldInfo* world = universe.FindWorld(order.scope.world);
  const std::string caveat(world == nullptr ? "" : world->traits().on_removal);
  JobTask task;
  task.prepare = [choice, caveat](Job& job) {
    if (!caveat.empty()) job.step.report.Note(caveat);
    for (const std::string& pattern : choice->Unmatched())
      job.step.report.Note(fmt::format("no block there matches \"{}\"", pattern));
    if (choice->unknown() > 0) {
      job.step.report.Note(
          fmt::format("{} imported columns stay, since a save does not say whether they were built "
                      "on; choose among them with --area, --beyond or --keep-blocks",
                      choice->unknown()));
    }
    return absl::OkStatus();
  };
  task.wants = [choice](const ListedPair& pair) {
    return pair.address.kind == ObjectKind::kColumn && pair.is_there() && choice->MayGo(*pair.now);
  };
  task.decide = [choice, force = order.force](
                    const ListedPair& pair, const StoredObject&,
                    const StoredObject& now) -> absl::StatusOr<std::optional<JobChange>> {
    if (choice->HasBlocksToKeep(now)) return std::nullopt;
    JobChange change;
    // Nobody can have seen what it holds.
    const absl::Status unread =
        At(pair.address.ToString(),
           RefuseUnread(
               UnreadPartsOf(now.records, kCellsAndHolders).value_or(std::vector<UnreadPart>())));
    if (!unread.ok() && !force)
      return FailedPrecondition("{}; --force prunes it all the same", MessageOf(unread));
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
