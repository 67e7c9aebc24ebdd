#include "jobs/migration.h"

#include "chunks/block_change.h"
#include "util/errors.h"

namespace worldkeep {

absl::StatusOr<JobTask> MigrationTask(const UniverseInfo& universe, const JobOrder& order) {
  WK_ASSIGN_OR_RETURN(std::vector<PlanStep> steps, ParsePlan(order.plan));
  const auto spill = std::make_shared<Spill>();  // of the object at hand
  JobTask task =
      ChangingDocuments([steps = std::move(steps), spill, universe](
                            const Address& address, Document& document) -> absl::StatusOr<Counts> {
        const WorldInfo* world = universe.FindWorld(address.owner);
        const games::Traits& game = games::TraitsOf(world == nullptr ? "" : world->origin.game);
        Counts counts;
        for (const PlanStep& step : steps) {
          if (step.is_of_cells() && address.kind != ObjectKind::kColumn) continue;
          WK_RETURN_IF_ERROR(
              At(step.label, step.is_of_cells()
                                 ? ApplyToCells(step, game, address, document, counts, *spill)
                                 : ApplyToDocument(step, address, document, counts)));
        }
        return counts;
      });
  // The cells that a replaced block has beyond the area go in the same commit.
  task.decide = [decide = std::move(task.decide), spill, area = order.scope.area](
                    const ListedPair& pair, const StoredObject& then, const StoredObject& now) {
    *spill = {};
    auto change = decide(pair, then, now);
    std::erase_if(spill->removed,
                  [&](const auto& each) { return !area || area->Contains(each.first); });
    if (!change.ok() || !*change || spill->removed.empty()) return change;
    Write& write = (*change)->write;
    write.rewrite = [records = write.records, beyond = *spill](const auto&, Spill& out) {
      out = beyond;
      return UnpackObject(ObjectKind::kColumn, records);
    };
    return change;
  };
  task.prepare = [](const Job& job) {
    return job.step.report.total > 0 ? absl::OkStatus()
                                     : FailedPrecondition("there is nothing there to migrate");
  };
  return task;
}

}  // namespace worldkeep
