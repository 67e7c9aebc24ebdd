// Applies a plan to every document of a scope.
#pragma once

#include "jobs/job_run.h"
#include "jobs/plan.h"

namespace worldkeep {

absl::StatusOr<JobTask> MigrationTask(const UniverseInfo& universe, const JobOrder& order);

// Each counts what it changes under a key that starts with the step's label. The first is for the
// steps that are of cells, and the second for the others.
absl::Status ApplyToCells(const PlanStep& step, const games::Traits& game, const Address& address,
                          Document& column, Counts& counts, Spill& spill);
absl::Status ApplyToDocument(const PlanStep& step, const Address& address, Document& document,
                             Counts& counts);

}  // namespace worldkeep
