#include "worldkeep/proto/internal/history_wire.h"

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/overloaded.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep {
namespace {

using Texts = google::protobuf::RepeatedPtrField<std::string>;

void ToWire(const std::vector<std::string>& texts, Texts& out) {
  out.Add(texts.begin(), texts.end());
}
std::vector<std::string> FromWire(const Texts& in) { return {in.begin(), in.end()}; }

void ScopeToWire(const Scope& scope, v1::Scope& out) {
  out.set_world(Printable(scope.world));
  out.set_group(Printable(scope.group));
  if (scope.area) worldkeep::ToWire(*scope.area, *out.mutable_area());
  if (scope.player) out.set_player(scope.player->ToString());
}

absl::StatusOr<Scope> ScopeFromWire(const v1::Scope& in) {
  Scope scope{.world = in.world(), .group = in.group()};
  if (in.has_area()) scope.area = worldkeep::FromWire(in.area());
  if (!in.player().empty()) {
    WK_ASSIGN_OR_RETURN(scope.player, Uuid::Parse(in.player()));
  }
  return scope;
}

}  // namespace

void ToWire(const ResolveRequest& request, v1::ResolveRequest& out) {
  std::visit(
      Overloaded{[](std::monostate) {}, [&](uint64_t revision) { out.set_revision(revision); },
                 [&](const std::string& name) { out.set_snapshot(Printable(name)); },
                 [&](WallTime time) { out.set_unix_micros(UnixMicros(time)); },
                 [&](std::chrono::microseconds age) { out.set_micros_ago(age.count()); }},
      request.when);
  ScopeToWire(request.subject, *out.mutable_subject());
  out.set_hold(request.hold);
}

absl::StatusOr<ResolveRequest> FromWire(const v1::ResolveRequest& in) {
  ResolveRequest request{.hold = in.hold()};
  if (in.micros_ago() < 0) return Invalid("an age cannot be negative");
  if (in.has_revision()) request.when = uint64_t{in.revision()};
  if (in.has_snapshot()) request.when = in.snapshot();
  if (in.has_unix_micros()) request.when = WallTimeOf(in.unix_micros());
  if (in.has_micros_ago()) request.when = std::chrono::microseconds(in.micros_ago());
  WK_ASSIGN_OR_RETURN(request.subject, ScopeFromWire(in.subject()));
  return request;
}

void ToWire(const Point& point, v1::Point& out) {
  ToWire(point.revision, *out.mutable_revision());
  out.set_unix_micros(UnixMicros(point.time));
}

Point FromWire(const v1::Point& in) {
  return {FromWire(in.revision()), WallTimeOf(in.unix_micros())};
}

void ToWire(const LogQuery& query, v1::ReadLogRequest& out) {
  ScopeToWire(query.scope, *out.mutable_scope());
  out.set_author(Printable(query.author));
  out.set_after(query.after);
  out.set_up_to(query.up_to);
  out.set_limit(query.limit);
}

absl::StatusOr<LogQuery> FromWire(const v1::ReadLogRequest& in) {
  WK_ASSIGN_OR_RETURN(Scope scope, ScopeFromWire(in.scope()));
  return LogQuery{std::move(scope), in.author(), in.after(),
                  in.up_to() == 0 ? UINT64_MAX : in.up_to(),
                  in.limit() == 0 ? UINT32_MAX : in.limit()};
}

void ToWire(const LogPage& page, v1::ReadLogResponse& out) {
  for (const LogEntry& each : page.entries) {
    auto& entry = *out.add_entries();
    entry.set_revision(each.revision);
    entry.set_unix_micros(UnixMicros(each.time));
    entry.set_author(each.author);
    entry.set_event(each.event);
    entry.set_change_count(each.change_count);
    for (const auto& [address, effect] : each.changes) {
      auto& change = *entry.add_changes();
      ToWire(address, *change.mutable_address());
      change.set_effect(static_cast<v1::ReadLogResponse::Effect>(effect));
    }
  }
  out.set_next(page.next);
}

absl::StatusOr<LogPage> FromWire(const v1::ReadLogResponse& in) {
  LogPage page{{}, in.next()};
  for (const auto& each : in.entries()) {
    LogEntry& entry = page.entries.emplace_back(LogEntry{each.revision(),
                                                         WallTimeOf(each.unix_micros()),
                                                         each.author(),
                                                         each.event(),
                                                         {},
                                                         each.change_count()});
    for (const auto& change : each.changes()) {
      WK_ASSIGN_OR_RETURN(Address address, FromWire(change.address()));
      entry.changes.push_back({std::move(address), static_cast<Effect>(change.effect())});
    }
  }
  return page;
}

void ToWire(const SnapshotInfo& snapshot, v1::Snapshot& out) {
  out.set_name(snapshot.name);
  out.set_revision(snapshot.revision);
  out.set_unix_micros(UnixMicros(snapshot.time));
  out.set_author(snapshot.author);
  out.set_expires(snapshot.expires);
}

SnapshotInfo FromWire(const v1::Snapshot& in) {
  return {in.name(), in.revision(), WallTimeOf(in.unix_micros()), in.author(), in.expires()};
}

void ToWire(HistoryLimits limits, v1::HistoryLimits& out) {
  out.set_seconds(limits.age.count());
  out.set_bytes(limits.bytes);
}

HistoryLimits FromWire(const v1::HistoryLimits& in) {
  return {std::chrono::seconds(in.seconds()), in.bytes()};
}

void ToWire(const JobOrder& order, v1::JobOrder& out) {
  out.set_kind(static_cast<v1::JobOrder::Kind>(order.kind));
  ScopeToWire(order.scope, *out.mutable_scope());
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
}

absl::StatusOr<JobOrder> FromWire(const v1::JobOrder& in) {
  if (in.kind() == v1::JobOrder::KIND_UNSPECIFIED || !v1::JobOrder::Kind_IsValid(in.kind()))
    return Invalid("the job's kind is not known");
  WK_ASSIGN_OR_RETURN(Scope scope, ScopeFromWire(in.scope()));
  JobOrder order{static_cast<JobKind>(in.kind()),
                 std::move(scope),
                 in.force(),
                 FromWire(in.to()),
                 in.plan(),
                 {},
                 in.untouched(),
                 in.forget()};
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
  report.set_left_out_count(step.report.left_out_count);
  for (const auto& [what, count] : step.report.counts) (*report.mutable_counts())[what] = count;
  ToWire(step.report.samples, *report.mutable_samples());
  ToWire(step.report.notes, *report.mutable_notes());
  ToWire(step.report.left_out, *report.mutable_left_out());
}

absl::StatusOr<JobStep> FromWire(const v1::JobStep& in) {
  WK_ASSIGN_OR_RETURN(const Uuid id, Uuid::Parse(in.job()));
  const v1::JobReport& report = in.report();
  JobStep step{id,
               in.run(),
               {},
               {report.seen(),
                report.total(),
                report.added(),
                report.changed(),
                report.removed(),
                report.left_out_count(),
                {report.counts().begin(), report.counts().end()},
                FromWire(report.samples()),
                FromWire(report.notes()),
                FromWire(report.left_out())}};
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
  out.set_before(job.before);
  out.set_after(job.after);
  out.set_unix_micros(UnixMicros(job.time));
}

absl::StatusOr<Job> FromWire(const v1::Job& in) {
  WK_ASSIGN_OR_RETURN(JobStep step, FromWire(in.step()));
  WK_ASSIGN_OR_RETURN(JobOrder order, in.has_order() ? FromWire(in.order()) : JobOrder());
  return Job{std::move(step),
             std::move(order),
             in.author(),
             FromWire(in.worlds()),
             FromWire(in.groups()),
             LeaseId{in.lease()},
             static_cast<JobState>(in.state()),
             in.touched(),
             in.before(),
             in.after(),
             WallTimeOf(in.unix_micros())};
}

}  // namespace worldkeep
