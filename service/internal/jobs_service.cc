#include "worldkeep/proto/internal/jobs_wire.h"
#include "worldkeep/proto/jobs.grpc.pb.h"
#include "worldkeep/service/internal/decode_write.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/paging.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/universe.h"
#include "worldkeep/storage/jobs/job_runner.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

class RunCall final : public PacedStream<v1::RunJobRequest, v1::RunJobResponse> {
 public:
  RunCall(const Host& host, Context& context, const v1::RunJobRequest& request)
      : PacedStream(host.gate, host.streams, context), runner_(host.jobs), request_(request) {}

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
      WK_ASSIGN_OR_RETURN(watch_, runner_.Start(std::move(request), poker()));
    }
    const JobRunner::Watch::News news = watch_->Look();
    if (news.outcome) {
      WK_RETURN_IF_ERROR(news.outcome->status());
      ToWire(**news.outcome, *response.mutable_ended());
      return Progress::kSendAndFinish;
    }
    if (std::exchange(seen_, news.seen) == news.seen) return Progress::kWait;
    response.set_seen(news.seen);
    response.set_total(news.total);
    return Progress::kSend;
  }

  JobRunner& runner_;
  const v1::RunJobRequest& request_;
  uint64_t seen_ = 0;
  std::unique_ptr<JobRunner::Watch> watch_;
};

class JobsService final : public v1::Jobs::CallbackService {
 public:
  explicit JobsService(const Host& host) : host_(host) {}

  grpc::ServerWriteReactor<v1::RunJobResponse>* RunJob(Context* context,
                                                       const v1::RunJobRequest* request) override {
    return (new RunCall(host_, *context, *request))->Start();
  }

  Reactor* ListJobs(Context* context, const v1::ListJobsRequest* request,
                    v1::ListJobsResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this]() -> absl::Status {
      std::vector<Job> jobs;
      if (request->last_import_of().empty()) {
        jobs = host_.universe.ListJobs();
      } else {
        WK_ASSIGN_OR_RETURN(const std::optional<Job> last,
                            host_.universe.LastImport(request->last_import_of()));
        if (last) jobs.push_back(*last);
      }
      std::erase_if(
          jobs, [&](const Job& job) { return !job.id().ToString().starts_with(request->job()); });
      return FillPage(jobs, request->page(), *response, *response->mutable_jobs(),
                      [](Job job, v1::Job& out) {
                        const JobReport& all = job.step.report;
                        job.step.report = {all.seen,    all.total,   all.added,
                                           all.changed, all.removed, all.left_out_count};
                        job.order.plan.clear();
                        ToWire(job, out);
                        CutToFit(out, *out.mutable_groups(), std::ranges::size);
                      });
    });
  }

  Reactor* BeginJob(Context* context, const v1::BeginJobRequest* request,
                    v1::BeginJobResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      if (!request->job().has_order()) return Invalid("a job needs an order");
      WK_ASSIGN_OR_RETURN(const Job job, FromWire(request->job()));
      WK_ASSIGN_OR_RETURN(const Job begun, host_.universe.BeginJob(job));
      ToWire(begun, *response->mutable_job());
      return absl::OkStatus();
    });
  }

  Reactor* CommitStep(Context* context, const v1::CommitStepRequest* request,
                      v1::CommitResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(CommitRequest commit, DecodeCommit(request->commit()));
      WK_ASSIGN_OR_RETURN(commit.job, FromWire(request->step()));
      return SetRevision(host_.universe.Commit(std::move(commit)), *response);
    });
  }

  Reactor* EndJob(Context* context, const v1::EndJobRequest* request,
                  v1::EndJobResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      const v1::Job::State state = request->job().state();
      if (state == v1::Job::STATE_UNSPECIFIED || !v1::Job::State_IsValid(state))
        return Invalid("choose a state: DONE or CANCELLED");
      WK_ASSIGN_OR_RETURN(const Job job, FromWire(request->job()));
      WK_ASSIGN_OR_RETURN(const Job ended, host_.universe.EndJob(job));
      ToWire(ended, *response->mutable_job());
      return absl::OkStatus();
    });
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewJobsService(const Host& host) {
  return std::make_unique<JobsService>(host);
}

}  // namespace worldkeep
