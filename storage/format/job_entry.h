// A job as it is stored: a payload, with the document that job_entry.cc declares.
#pragma once

#include "records/job.h"
#include "storage/format/envelope.h"

namespace worldkeep {

absl::StatusOr<Mutation> EncodeJob(const Job& job);
absl::StatusOr<Job> DecodeJob(const Envelope& envelope);

}  // namespace worldkeep
