// The calls of a RemoteStore that are about history and jobs.

#include "worldkeep/chunks/internal/history/when.h"
#include "worldkeep/client/internal/caller.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/proto/history.grpc.pb.h"
#include "worldkeep/proto/internal/history_wire.h"
#include "worldkeep/proto/jobs.grpc.pb.h"

namespace worldkeep {
namespace {

using History = v1::History::Stub;
using Jobs = v1::Jobs::Stub;

}  // namespace

absl::StatusOr<Point> RemoteStore::Resolve(const ResolveRequest& query) {
  v1::ResolveRequest request;
  ToWire(query, request);
  WK_ASSIGN_OR_RETURN(const auto response, caller_->Repeatable(&History::Resolve, request));
  Point point = FromWire(response.point());
  point.hold = response.hold();
  return point;
}

absl::Status RemoteStore::Release(uint64_t hold) {
  v1::ReleaseRequest request;
  request.set_hold(hold);
  return caller_->Once(&History::Release, request).status();
}

absl::StatusOr<LogPage> RemoteStore::Log(const LogQuery& query) {
  if (query.up_to == 0 || query.limit == 0) return LogPage();
  v1::ReadLogRequest request;
  ToWire(query, request);
  WK_ASSIGN_OR_RETURN(const auto response, caller_->Repeatable(&History::ReadLog, request));
  return FromWire(response);
}

absl::StatusOr<SnapshotInfo> RemoteStore::CreateSnapshot(const std::string& name, Revision as_of,
                                                         const std::string& author) {
  WK_RETURN_IF_ERROR(CheckSnapshotName(name));
  v1::CreateSnapshotRequest request;
  request.set_name(name);
  request.set_author(Printable(author));
  ToWire(as_of, *request.mutable_as_of());
  WK_ASSIGN_OR_RETURN(const auto response, caller_->Once(&History::CreateSnapshot, request));
  return FromWire(response.snapshot());
}

absl::StatusOr<std::vector<SnapshotInfo>> RemoteStore::ListSnapshots() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      caller_->Repeatable(&History::ListSnapshots, v1::ListSnapshotsRequest()));
  std::vector<SnapshotInfo> snapshots;
  for (const v1::Snapshot& each : response.snapshots()) snapshots.push_back(FromWire(each));
  return snapshots;
}

absl::Status RemoteStore::DeleteSnapshot(const std::string& name) {
  v1::DeleteSnapshotRequest request;
  request.set_name(Printable(name));
  return caller_->Once(&History::DeleteSnapshot, request).status();
}

absl::StatusOr<HistoryInfo> RemoteStore::DescribeHistory() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      caller_->Repeatable(&History::DescribeHistory, v1::DescribeHistoryRequest()));
  return HistoryInfo{FromWire(response.limits()), FromWire(response.oldest()), response.bytes(),
                     response.pinned_bytes()};
}

absl::Status RemoteStore::LimitHistory(HistoryLimits limits) {
  v1::LimitHistoryRequest request;
  ToWire(limits, *request.mutable_limits());
  return caller_->Repeatable(&History::LimitHistory, request).status();
}

absl::Status RemoteStore::Compact(const std::string& world, bool dense) {
  v1::CompactRequest request;
  request.set_world(world);
  request.set_dense(dense);
  return caller_->Once(&History::Compact, request, {}, Caller::kLongCall).status();
}

absl::StatusOr<Job> RemoteStore::BeginJob(const Job& job) {
  v1::BeginJobRequest request;
  ToWire(job, *request.mutable_job());
  WK_ASSIGN_OR_RETURN(const auto response, caller_->Repeatable(&Jobs::BeginJob, request));
  return FromWire(response.job());
}

absl::StatusOr<Job> RemoteStore::EndJob(const Job& job) {
  v1::EndJobRequest request;
  ToWire(job, *request.mutable_job());
  WK_ASSIGN_OR_RETURN(const auto response, caller_->Repeatable(&Jobs::EndJob, request));
  return FromWire(response.job());
}

absl::StatusOr<v1::CommitResponse> CommitStep(Caller& caller, v1::CommitRequest commit,
                                              const JobStep& step, const std::stop_token& stop) {
  v1::CommitStepRequest request;
  *request.mutable_commit() = std::move(commit);
  ToWire(step, *request.mutable_step());
  return caller.Repeatable(&Jobs::CommitStep, request, stop);
}

absl::StatusOr<std::vector<Job>> RemoteStore::ListJobs() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      caller_->Repeatable(&Jobs::ListJobs, v1::ListJobsRequest()));
  std::vector<Job> jobs;
  for (const v1::Job& each : response.jobs()) {
    WK_ASSIGN_OR_RETURN(jobs.emplace_back(), FromWire(each));
  }
  return jobs;
}

absl::StatusOr<Job> RemoteStore::RunJob(const JobRequest& job,
                                        const std::function<void(uint64_t, uint64_t)>& progress) {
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
    status = caller_->Retry({}, [&](bool& safe) {
      Caller::Try attempt(*caller_, {}, std::nullopt);
      return ReadAll(attempt, *caller_->stub<Jobs>().RunJob(attempt.context(), request),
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
