// The calls of a RemoteStore that are about jobs.
#include "client/remote_store.h"
#include "client/rpc_client.h"
#include "util/errors.h"
#include "util/text.h"
#include "wire/jobs_wire.h"
#include "worldkeep/proto/jobs.grpc.pb.h"

namespace worldkeep {
namespace {

using Jobs = v1::Jobs::Stub;

}  // namespace

absl::StatusOr<Job> RemoteStore::BeginJob(const Job& job) {
  v1::BeginJobRequest request;
  ToWire(job, *request.mutable_job());
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&Jobs::BeginJob, request));
  return FromWire(response.job());
}

absl::StatusOr<Job> RemoteStore::EndJob(const Job& job) {
  v1::EndJobRequest request;
  ToWire(job, *request.mutable_job());
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&Jobs::EndJob, request));
  return FromWire(response.job());
}

absl::StatusOr<std::optional<Job>> RemoteStore::LastImport(const std::string& world) {
  v1::ListJobsRequest request;
  request.set_last_import_of(Printable(world));
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&Jobs::ListJobs, request));
  if (response.jobs().empty()) return std::nullopt;
  return FromWire(response.jobs(0));
}

absl::StatusOr<std::vector<Job>> RemoteStore::ListJobs(const std::string& id) {
  std::vector<Job> jobs;
  v1::ListJobsRequest request;
  request.set_job(Printable(id));
  WK_ASSIGN_OR_RETURN(const auto response, client_->AllPages(&Jobs::ListJobs, request));
  for (const v1::Job& each : response.jobs()) {
    WK_ASSIGN_OR_RETURN(jobs.emplace_back(), FromWire(each));
  }
  return jobs;
}

absl::StatusOr<Job> RemoteStore::RunJob(const JobRequest& job,
                                        const std::function<void(uint64_t, uint64_t)>& progress,
                                        const std::stop_token& stop) {
  v1::RunJobRequest request;
  request.set_job(job.id.ToString());
  request.set_author(Printable(job.author));
  request.set_dry_run(job.dry_run);
  if (job.order) ToWire(*job.order, *request.mutable_order());
  std::optional<Job> ended;
  const auto take = [&](const v1::RunJobResponse& response) -> absl::Status {
    if (response.has_ended()) {
      WK_ASSIGN_OR_RETURN(ended, FromWire(response.ended()));
    } else if (progress) {
      progress(response.seen(), response.total());
    }
    return absl::OkStatus();
  };
  // The patience counts from the break, however long the job had run by then.
  absl::Status status = Unavailable("");
  for (bool heard = true; absl::IsUnavailable(status) && std::exchange(heard, false);) {
    status = client_->Retry(stop, [&](bool& safe) {
      return client_->ReadAll(&Jobs::RunJob, request, stop, std::nullopt,
                              [&](const v1::RunJobResponse& response) {
                                heard = true;
                                safe = false;
                                return take(response);
                              });
    });
  }
  if (ended) return *std::move(ended);
  if (!absl::IsUnavailable(status) || job.dry_run)
    return status.ok() ? absl::InternalError("the job gave no answer") : status;
  return Unavailable(
      "{}; if the job had begun, it goes on when the service does, and `worldkeep jobs` shows it",
      MessageOf(status));
}

}  // namespace worldkeep
