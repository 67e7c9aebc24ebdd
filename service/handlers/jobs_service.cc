#include "service/calls/routes.h"
#include "service/encodings/decode_write.h"
#include "service/handlers/paging.h"
#include "storage/job_runner.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "wire/jobs_wire.h"
#include "wire/wire.h"
#include "worldkeep/proto/jobs.pb.h"

namespace worldkeep {
namespace {

class RunCall final : public HandlerOf<v1::RunJobRequest, v1::RunJobResponse> {
 public:
  RunCall(Call& call, const Request& request, JobRunner* runner)
      : call_(call), runner_(*runner), request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::RunJobResponse& response) override {
    if (!watch_) {
      JobRequest request{.author = request_.author(), .dry_run = request_.dry_run()};
      WK_ASSIGN_OR_RETURN(request.id, JobIdFromWire(request_.job()));
      if (request_.has_order()) {
        WK_ASSIGN_OR_RETURN(request.order, FromWire(request_.order()));
        if (request.order->kind == JobKind::kRollback && request.order->to == Revision())
          return Invalid("a rollback needs `to`, the revision to go back to");
      }
      WK_ASSIGN_OR_RETURN(watch_,
                          runner_.Start(std::move(request), call_.waker(), call_.bearer().client));
    }
    const JobRunner::Watch::Update update = watch_->Latest();
    if (update.result) {
      WK_RETURN_IF_ERROR(update.result->status());
      ToWire(**update.result, *response.mutable_ended());
      return Progress::kSendAndFinish;
    }
    if (std::exchange(seen_, update.seen) == update.seen) return Progress::kWait;
    response.set_seen(update.seen);
    response.set_total(update.total);
    return Progress::kSend;
  }

  Call& call_;
  JobRunner& runner_;
  const v1::RunJobRequest& request_;
  uint64_t seen_ = 0;
  std::unique_ptr<JobRunner::Watch> watch_;
};

absl::Status OnListJobs(Call& call, const v1::ListJobsRequest& request,
                        v1::ListJobsResponse& response) {
  std::vector<Job> jobs;
  if (request.last_import_of().empty()) {
    jobs = call.universe().ListJobs();
  } else {
    WK_ASSIGN_OR_RETURN(const std::optional<Job> last,
                        call.universe().LastImport(request.last_import_of()));
    if (last) jobs.push_back(*last);
  }
  std::erase_if(jobs, [&](const Job& job) {
    return !job.id().ToString().starts_with(request.job()) || !call.bearer().Reaches(job);
  });
  return FillPage(jobs, request.page(), response, *response.mutable_jobs(),
                  [](Job job, v1::Job& out) {
                    const JobReport& all = job.step.report;
                    job.step.report = {all.seen,    all.total,   all.added,
                                       all.changed, all.removed, all.left_out_count};
                    job.order.plan.clear();
                    ToWire(job, out);
                    TrimToFit(out, *out.mutable_groups(), std::ranges::size);
                  });
}

absl::Status OnBeginJob(Call& call, const v1::BeginJobRequest& request,
                        v1::BeginJobResponse& response) {
  if (!request.job().has_order()) return Invalid("a job needs an order");
  WK_ASSIGN_OR_RETURN(const Job job, FromWire(request.job()));
  WK_ASSIGN_OR_RETURN(const Job begun, call.universe().BeginJob(job));
  ToWire(begun, *response.mutable_job());
  return absl::OkStatus();
}

absl::Status OnCommitStep(Call& call, const v1::CommitStepRequest& request,
                          v1::CommitResponse& response) {
  CommitRefusal unread;
  WK_ASSIGN_OR_RETURN(CommitRequest commit, DecodeCommit(request.commit(), unread));
  WK_ASSIGN_OR_RETURN(commit.job, FromWire(request.step()));
  return SetRevision(call.universe().Commit(std::move(commit)), response);
}

absl::Status OnEndJob(Call& call, const v1::EndJobRequest& request, v1::EndJobResponse& response) {
  const v1::Job::State state = request.job().state();
  if (state == v1::Job::STATE_UNSPECIFIED || !v1::Job::State_IsValid(state))
    return Invalid("choose a state: DONE or CANCELLED");
  WK_ASSIGN_OR_RETURN(const Job job, FromWire(request.job()));
  WK_ASSIGN_OR_RETURN(const Job ended, call.universe().EndJob(job));
  ToWire(ended, *response.mutable_job());
  return absl::OkStatus();
}

}  // namespace

void AddJobRoutes(Routes& routes, JobRunner& runner) {
  routes.Add<RunCall>(Lane::kRead, &runner);
  routes.Add(Lane::kRead, OnListJobs);
  routes.Add(Lane::kWrite, OnBeginJob);
  routes.Add(Lane::kWrite, OnCommitStep);
  routes.Add(Lane::kWrite, OnEndJob);
}

}  // namespace worldkeep
