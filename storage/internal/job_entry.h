// A job as it is stored: a payload, with the document that job_entry.cc declares.
#pragma once

#include "worldkeep/chunks/internal/jobs/job.h"
#include "worldkeep/storage/internal/envelope.h"

namespace worldkeep {

absl::StatusOr<Mutation> EncodeJob(const Job& job);
absl::StatusOr<Job> DecodeJob(const Envelope& envelope);

}  // namespace worldkeep
