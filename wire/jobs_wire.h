// As wire.h, for the messages of jobs.proto.
#pragma once

#include "wire/wire.h"
#include "worldkeep/proto/jobs.pb.h"

namespace worldkeep {

absl::StatusOr<Uuid> JobIdFromWire(const std::string& in);

void ToWire(const JobOrder& order, v1::JobOrder& out);
absl::StatusOr<JobOrder> FromWire(const v1::JobOrder& in);
void ToWire(const JobStep& step, v1::JobStep& out);
absl::StatusOr<JobStep> FromWire(const v1::JobStep& in);
void ToWire(const Job& job, v1::Job& out);
absl::StatusOr<Job> FromWire(const v1::Job& in);

}  // namespace worldkeep
