#include "worldkeep/storage/jobs/migration.h"

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {

absl::StatusOr<JobTask> MigrationTask(std::string_view plan) {
  WK_ASSIGN_OR_RETURN(std::vector<PlanStep> steps, ParsePlan(plan));
  JobTask task =
      ChangingDocuments([steps = std::move(steps)](const Address& address,
                                                   Document& document) -> absl::StatusOr<Counts> {
        Counts counts;
        for (const PlanStep& step : steps) {
          if (step.is_of_cells() && address.kind != ObjectKind::kColumn) continue;
          WK_RETURN_IF_ERROR(At(step.label, (step.is_of_cells() ? ApplyToCells : ApplyToDocument)(
                                                step, address, document, counts)));
        }
        return counts;
      });
  task.prepare = [](const Job& job) {
    return job.step.report.total > 0 ? absl::OkStatus()
                                     : Refused("there is nothing there to migrate");
  };
  return task;
}

}  // namespace worldkeep
