#include "jobs/upgrade_job.h"

#include "codecs/inspect.h"
#include "compare/scope_walk.h"
#include "jobs/job_run.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

template <class Store>
absl::Status LoadAndSave(const Registry<Store>& registry, Document& document) {
  WK_ASSIGN_OR_RETURN(const auto holder, Holder<Store>::Decode(registry, std::move(document)));
  document = holder.Encode();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<UpgradeReport> RunUpgrade(RecordStore& store, const Schema& schema,
                                         const std::string& author, const UpgradeOptions& options,
                                         const std::stop_token& stop) {
  Document definitions;
  for (PublishedComponent& each : DefinitionsOf(schema, ""))
    definitions.Append(each.name, std::move(each.definition));
  Job job{{Uuid::Random()},
          {.kind = JobKind::kUpgrade,
           .scope = {options.world},
           .force = options.force,
           .plan = fmt::format("{:016x}", ContentHash(definitions))},
          author};
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  job.worlds = job.order.scope.WorldsOf(universe);
  job.groups = job.order.scope.GroupsOf(universe);
  if (job.worlds.empty() && job.groups.empty()) {
    return options.world.empty() ? FailedPrecondition("there is nothing to upgrade")
                                 : FailedPrecondition("there is no world \"{}\"", options.world);
  }

  JobTask task = ChangingDocuments(
      [&schema](const Address& address, Document& document) -> absl::StatusOr<Counts> {
        WK_RETURN_IF_ERROR(address.kind == ObjectKind::kColumn
                               ? LoadAndSave(schema.chunks(), document)
                               : LoadAndSave(schema.entities(), document));
        return Counts();
      });
  task.wants = [](const ListedPair& pair) {
    return pair.is_there() && !pair.address.is_resource();
  };
  const auto progress = [&options](const Job& now) {
    if (options.progress) options.progress(now.step.report.seen, now.step.report.total);
  };
  WK_ASSIGN_OR_RETURN(job, RunJob(store, std::move(job), task, {options.dry_run, stop, progress}));
  const JobReport& report = job.step.report;
  return UpgradeReport{report.total, report.changed, report.left_out_count, report.left_out,
                       job.touched ? job.SnapshotName() : ""};
}

}  // namespace worldkeep
