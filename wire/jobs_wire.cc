#include "wire/jobs_wire.h"

#include "util/errors.h"
#include "util/text.h"
#include "wire/history_wire.h"

namespace worldkeep {
namespace {

using Texts = google::protobuf::RepeatedPtrField<std::string>;

void ToWire(const std::vector<std::string>& texts, Texts& out) {
  out.Add(texts.begin(), texts.end());
}
std::vector<std::string> FromWire(const Texts& in) { return {in.begin(), in.end()}; }

}  // namespace

absl::StatusOr<Uuid> JobIdFromWire(const std::string& in) {
  if (in.empty()) return Invalid("a job needs an id, which is a UUID");
  return Uuid::Parse(in);
}

void ToWire(const JobOrder& order, v1::JobOrder& out) {
  out.set_kind(static_cast<v1::JobOrder::Kind>(order.kind));
  ToWire(order.scope, *out.mutable_scope());
  out.set_force(order.force);
  if (order.to != Revision()) ToWire(order.to, *out.mutable_to());
  out.set_plan(order.plan);
  if (order.beyond) {
    out.mutable_beyond()->set_x(order.beyond->x);
    out.mutable_beyond()->set_z(order.beyond->z);
    out.mutable_beyond()->set_radius(order.beyond->radius);
  }
  out.set_untouched(order.untouched);
  out.set_forget(order.forget);
  ToWire(order.keep_blocks, *out.mutable_keep_blocks());
  out.set_margin(order.margin);
  if (order.box) {
    ToWire(order.box->min, *out.mutable_box()->mutable_min());
    ToWire(order.box->max, *out.mutable_box()->mutable_max());
  }
  out.set_inventory(order.inventory);
  out.set_from(Printable(order.from));
  if (order.offset != BlockPos()) ToWire(order.offset, *out.mutable_offset());
}

absl::StatusOr<JobOrder> FromWire(const v1::JobOrder& in) {
  if (in.kind() == v1::JobOrder::KIND_UNSPECIFIED || !v1::JobOrder::Kind_IsValid(in.kind()))
    return Invalid("the job's kind is not known");
  WK_ASSIGN_OR_RETURN(Scope scope, FromWire(in.scope()));
  JobOrder order{static_cast<JobKind>(in.kind()),
                 std::move(scope),
                 in.force(),
                 FromWire(in.to()),
                 in.plan(),
                 {},
                 in.untouched(),
                 in.forget(),
                 FromWire(in.keep_blocks()),
                 in.margin(),
                 {},
                 in.inventory(),
                 in.from(),
                 FromWire(in.offset())};
  if (in.has_box()) order.box = {FromWire(in.box().min()), FromWire(in.box().max())};
  if (in.has_beyond()) order.beyond = {in.beyond().x(), in.beyond().z(), in.beyond().radius()};
  return order;
}

void ToWire(const JobStep& step, v1::JobStep& out) {
  out.set_job(step.job.ToString());
  out.set_run(step.run);
  if (step.done_to) ToWire(*step.done_to, *out.mutable_done_to());
  v1::JobReport& report = *out.mutable_report();
  report.set_seen(step.report.seen);
  report.set_total(step.report.total);
  report.set_added(step.report.added);
  report.set_changed(step.report.changed);
  report.set_removed(step.report.removed);
  report.set_left_out(step.report.left_out_count);
  for (const auto& [what, count] : step.report.counts) (*report.mutable_counts())[what] = count;
  ToWire(step.report.samples, *report.mutable_samples());
  ToWire(step.report.notes, *report.mutable_notes());
  ToWire(step.report.left_out, *report.mutable_left_out_reasons());
}

absl::StatusOr<JobStep> FromWire(const v1::JobStep& in) {
  WK_ASSIGN_OR_RETURN(const Uuid id, JobIdFromWire(in.job()));
  const v1::JobReport& report = in.report();
  JobStep step{id,
               in.run(),
               {},
               {report.seen(),
                report.total(),
                report.added(),
                report.changed(),
                report.removed(),
                report.left_out(),
                {report.counts().begin(), report.counts().end()},
                FromWire(report.samples()),
                FromWire(report.notes()),
                FromWire(report.left_out_reasons())}};
  if (in.has_done_to()) {
    WK_ASSIGN_OR_RETURN(step.done_to, FromWire(in.done_to()));
  }
  return step;
}

void ToWire(const Job& job, v1::Job& out) {
  ToWire(job.step, *out.mutable_step());
  ToWire(job.order, *out.mutable_order());
  out.set_author(Printable(job.author));
  ToWire(job.worlds, *out.mutable_worlds());
  ToWire(job.groups, *out.mutable_groups());
  out.set_lease(static_cast<uint64_t>(job.lease));
  out.set_state(static_cast<v1::Job::State>(job.state));
  out.set_touched(job.touched);
  out.set_before_revision_number(job.before);
  out.set_after_revision_number(job.after);
  out.set_unix_micros(UnixMicros(job.time));
  if (!job.is_restore_point()) return;
  v1::Job::RestorePoint& point = *out.mutable_point();
  point.set_place(job.point.place);
  point.set_partial(job.point.partial);
  point.mutable_base_revision_numbers()->Add(job.point.bases.begin(), job.point.bases.end());
  point.set_name(job.point.name);
}

absl::StatusOr<Job> FromWire(const v1::Job& in) {
  WK_ASSIGN_OR_RETURN(JobStep step, FromWire(in.step()));
  WK_ASSIGN_OR_RETURN(JobOrder order, in.has_order() ? FromWire(in.order()) : JobOrder());
  const auto& bases = in.point().base_revision_numbers();
  return Job{
      std::move(step),
      std::move(order),
      in.author(),
      FromWire(in.worlds()),
      FromWire(in.groups()),
      LeaseId{in.lease()},
      static_cast<JobState>(in.state()),
      in.touched(),
      in.before_revision_number(),
      in.after_revision_number(),
      WallTimeOf(in.unix_micros()),
      {in.point().place(), in.point().partial(), {bases.begin(), bases.end()}, in.point().name()}};
}

}  // namespace worldkeep
