#include "jobs/job_run.h"

#include <span>

#include "jobs/job_claims.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Up to this, a job that claims its scope is one commit.
constexpr CommitSize kOneCommit{kMaxCommitBytes / 2, kMaxCommitRecords};
constexpr size_t kTakenAtOnce = 32;
constexpr uint64_t kSeenBetweenSteps = 10'000;
// For more columns than this, their world is claimed.
constexpr size_t kMaxColumnClaims = 65'536;

class Run {
 public:
  Run(RecordStore& store, Job job, const JobTask& task, const RunOptions& options)
      : store_(store),
        job_(std::move(job)),
        task_(task),
        options_(options),
        claims_(store, job_),
        split_(!task.claims_scope || options.dry_run) {}

  absl::StatusOr<Job> ToTheEnd() {
    if (options_.dry_run) {
      WK_RETURN_IF_ERROR(Work());
      return job_;
    }
    WK_ASSIGN_OR_RETURN(job_, store_.BeginJob(job_));
    if (job_.state != JobState::kUnfinished) return job_;
    const absl::Status status = Work();
    job_.state = status.ok() ? JobState::kDone : JobState::kCancelled;
    if (status.ok()) return store_.EndJob(job_);
    if (!job_.touched && !options_.stop.stop_requested()) store_.EndJob(job_).IgnoreError();
    return status;
  }

 private:
  struct Item {
    ListedPair pair;
    uint64_t seen = 0;
    absl::StatusOr<std::optional<JobChange>> change = std::nullopt;

    const JobChange* decided() const { return change.ok() && *change ? &**change : nullptr; }
  };

  JobReport& report() { return job_.step.report; }
  RecordReader* Then(const ScopePart& part) { return IfItHas(task_.source, then_, part); }
  RecordReader* Now(const ScopePart& part) { return IfItHas(&store_, now_, part); }

  absl::Status Work() {
    WK_RETURN_IF_ERROR(options_.dry_run ? claims_.Survey() : claims_.Resume());
    WK_ASSIGN_OR_RETURN(now_, store_.Describe());
    if (task_.source != nullptr) {
      WK_ASSIGN_OR_RETURN(then_, task_.source->Describe());
    }
    if (options_.dry_run) job_.before = now_.revision.number;
    const std::vector<ScopePart> parts = PartsOf(job_.order.scope, job_.worlds, job_.groups);
    WK_RETURN_IF_ERROR(CountAndClaim(parts));
    WK_RETURN_IF_ERROR(task_.prepare(job_));
    WK_RETURN_IF_ERROR(MakeWorlds());
    const std::optional<Address> done_to = job_.step.done_to;
    seen_ = report().seen;
    for (ScopePart part : parts) {
      if (done_to) {
        const auto order =
            std::tie(part.list.kind, part.list.owner) <=> std::tie(done_to->kind, done_to->owner);
        if (std::is_lt(order)) continue;
        if (std::is_eq(order)) part.list.page = ListingKey(*done_to) + '\0';
      }
      WK_RETURN_IF_ERROR(Walk(part));
    }
    WK_RETURN_IF_ERROR(Flush());
    report().total = report().seen = seen_;
    return CompleteWorlds();
  }

  absl::Status CheckGoing() const {
    return options_.stop.stop_requested() ? absl::CancelledError("the job was stopped")
                                          : absl::OkStatus();
  }

  absl::Status CountAndClaim(const std::vector<ScopePart>& parts) {
    std::vector<Address> targets;
    report().total = 0;
    for (const ScopePart& part : parts) {
      const bool claimable =
          task_.claims_scope && !IsResource(part.list.kind) && Now(part) != nullptr;
      bool whole_world = part.list.kind == ObjectKind::kColumn && !part.list.area;
      const size_t first = targets.size();
      std::vector<std::string> gaps;
      WK_RETURN_IF_ERROR(ListPairs(Then(part), Now(part), part, gaps, [&](const ListedPair& pair) {
        ++report().total;
        whole_world =
            whole_world || (pair.address.in_world() && targets.size() - first == kMaxColumnClaims);
        if (claimable && !whole_world) targets.push_back(pair.address);
        return CheckGoing();
      }));
      if (claimable && whole_world) {
        targets.resize(first);
        targets.push_back(Address::World(part.list.owner));
      }
    }
    return task_.claims_scope ? ClaimScope(targets) : absl::OkStatus();
  }

  absl::Status ClaimScope(const std::vector<Address>& targets) {
    const bool force = job_.order.force;

    std::vector<absl::Status> refusals;
    if (options_.dry_run) {
      refusals = claims_.SurveyedIn(job_.order.scope);
    } else if (!targets.empty()) {
      WK_ASSIGN_OR_RETURN(refusals,
                          claims_.Claim(targets, force ? ClaimMode::kForce : ClaimMode::kTry));
      WK_ASSIGN_OR_RETURN(const Job stored, store_.BeginJob(job_));
      job_.before = stored.before;
    }
    if (refusals.empty() || job_.touched) return absl::OkStatus();
    const std::string what = fmt::format(
        "{}{}", MessageOf(refusals.front()),
        refusals.size() == 1 ? "" : fmt::format(", and {} more are claimed", refusals.size() - 1));
    if (!options_.dry_run)
      return Aborted(
          "{}. Nothing was changed; --force revokes the claims, and what is unsaved of them is "
          "lost",
          what);
    report().Note(fmt::format("{}: {}", what,
                              force ? "this revokes that, and what is unsaved is lost"
                                    : "this is refused without --force"));
    return absl::OkStatus();
  }

  absl::Status MakeWorlds() {
    if (options_.dry_run) return absl::OkStatus();
    std::vector<WorldInfo> made;
    for (const std::string& name : job_.worlds) {
      const WorldInfo* world = then_.FindWorld(name);
      if (world == nullptr || now_.FindWorld(name) != nullptr) continue;
      WK_RETURN_IF_ERROR(store_.CreateWorld({name, true, world->origin}, job_.author).status());
      made.push_back({name, true});
      job_.touched = true;
    }
    std::ranges::move(made, std::back_inserter(now_.worlds));
    std::ranges::sort(now_.worlds, {}, &WorldInfo::name);
    return absl::OkStatus();
  }

  // A world that is whole in the source is whole now.
  absl::Status CompleteWorlds() {
    if (options_.dry_run || job_.order.scope.area) return absl::OkStatus();
    for (const std::string& name : job_.worlds) {
      const WorldInfo* world = now_.FindWorld(name);
      if (then_.FindWorld(name) == nullptr || world == nullptr || !world->incomplete) continue;
      WK_RETURN_IF_ERROR(store_.MarkWorld(name, false, job_.author).status());
    }
    return absl::OkStatus();
  }

  absl::Status Walk(const ScopePart& part) {
    std::vector<Item> items;
    const auto take = [&]() -> absl::Status {
      WK_RETURN_IF_ERROR(CheckGoing());
      WK_RETURN_IF_ERROR(Decide(part, items));
      for (Item& item : std::exchange(items, {})) {
        const bool due = split_ && item.seen >= report().seen + kSeenBetweenSteps;
        if (item.change.ok() && !*item.change && !due) continue;
        if (const JobChange* change = item.decided()) pending_size_.Add(change->write);
        pending_.push_back(std::move(item));
        if (!due && !pending_size_.Exceeds(split_ ? kBatchSize : kOneCommit)) continue;
        split_ = true;
        WK_RETURN_IF_ERROR(Flush());
      }
      const uint64_t settled = std::exchange(report().seen, seen_);
      options_.progress(job_);
      report().seen = settled;
      return absl::OkStatus();
    };
    std::vector<std::string> gaps;
    WK_RETURN_IF_ERROR(ListPairs(Then(part), Now(part), part, gaps, [&](const ListedPair& pair) {
      ++seen_;
      if (task_.wants(pair)) items.push_back({pair, seen_});
      return items.size() < kTakenAtOnce ? CheckGoing() : take();
    }));
    for (const std::string& gap : gaps) report().LeaveOut(gap);
    return take();
  }

  absl::Status Decide(const ScopePart& part, std::span<Item> items) {
    std::vector<Address> addresses;
    for (const Item& item : items) addresses.push_back(item.pair.address);
    WK_ASSIGN_OR_RETURN(const auto then, LoadOrAbsent(Then(part), addresses));
    WK_ASSIGN_OR_RETURN(const auto now, LoadOrAbsent(Now(part), addresses));
    for (size_t i = 0; i < items.size(); ++i) {
      const ListedPair& pair = items[i].pair;
      auto& change = items[i].change = task_.decide(pair, then[i], now[i]);
      if (!change.ok() || !*change) continue;
      Write& write = (*change)->write;
      write.address = pair.address;
      write.read = pair.is_there() ? pair.now->revision : Revision();
      write.unclaimed = true;
      if (!options_.dry_run || task_.claims_scope || job_.order.force) continue;
      if (const absl::Status free = claims_.CheckFree(pair.address); !free.ok()) change = free;
    }
    return absl::OkStatus();
  }

  absl::Status Flush() {
    std::vector<Item> items = std::exchange(pending_, {});
    pending_size_ = {};
    for (size_t first = 0, end = 0; first < items.size(); first = end) {
      for (CommitSize size; end < items.size(); ++end) {
        if (const JobChange* change = items[end].decided()) size.Add(change->write);
        if (split_ && end > first && size.Exceeds(kBatchSize)) break;
      }
      const std::span<Item> batch(&items[first], end - first);
      absl::Status status = Commit(batch);
      if (status.ok()) continue;
      if (!IsOfAnObject(status)) return status;
      WK_RETURN_IF_ERROR(claims_.CheckAlive());
      for (Item& item : batch) WK_RETURN_IF_ERROR(CommitAlone(item));
    }
    return absl::OkStatus();
  }

  static bool IsOfAnObject(const absl::Status& status) {
    return absl::IsAborted(status) || absl::IsInvalidArgument(status) || absl::IsDataLoss(status);
  }

  // After a conflict the object is decided on afresh, under a claim if the job may force one.
  absl::Status CommitAlone(Item& item) {
    absl::Status status = Commit({&item, 1});
    if (absl::IsAborted(status)) {
      const Address address = item.pair.address;
      std::vector<Address> claimed;
      if (job_.order.force && address.kind != ObjectKind::kGroupResource) {
        claimed.push_back(address.is_resource() ? Address::World(address.owner) : address);
        WK_RETURN_IF_ERROR(claims_.Claim(claimed, ClaimMode::kForce).status());
      }
      const ScopePart part = ScopePart::Of(address);
      std::vector<std::string> gaps;
      item.pair = {address};
      WK_RETURN_IF_ERROR(ListPairs(Then(part), Now(part), part, gaps, [&](const ListedPair& pair) {
        item.pair = pair;
        return absl::OkStatus();
      }));
      item.change = std::nullopt;
      if (task_.wants(item.pair)) WK_RETURN_IF_ERROR(Decide(part, {&item, 1}));
      status = Commit({&item, 1}, task_.claims_scope ? std::vector<Address>() : claimed);
    }
    if (!IsOfAnObject(status)) return status;
    item.change = status;
    return Commit({&item, 1});
  }

  absl::Status Commit(std::span<const Item> items, std::vector<Address> release = {}) {
    CommitRequest request{.author = job_.author,
                          .writes = {},
                          .lease = job_.lease,
                          .release = std::move(release),
                          .job = job_.step};
    if (job_.lease != LeaseId{}) request.sequence = job_.step.run << 32 | ++commits_;
    JobStep& step = *request.job;
    for (const Item& item : items) {
      if (!item.change.ok()) step.report.LeaveOut(MessageOf(item.change.status()));
      const JobChange* change = item.decided();
      if (change == nullptr) continue;
      if (!change->caveat.empty()) step.report.LeaveOut(change->caveat);
      request.writes.push_back(change->write);
      if (!item.pair.is_there() && change->write.deletes()) continue;  // only a mark
      step.report.AddChange(item.pair.address,
                            !item.pair.is_there()     ? Effect::kAdded
                            : change->write.deletes() ? Effect::kRemoved
                                                      : Effect::kChanged,
                            change->counts);
    }
    step.done_to = items.back().pair.address;
    step.report.seen = items.back().seen;
    JobStep done = step;
    const bool writes = !request.writes.empty();
    if (!options_.dry_run) {
      const absl::Status status = store_.Commit(std::move(request)).status();
      // One that got no answer may have been applied.
      job_.touched = job_.touched || (writes && !IsOfAnObject(status));
      WK_RETURN_IF_ERROR(status);
    }
    job_.step = std::move(done);
    return absl::OkStatus();
  }

  RecordStore& store_;
  Job job_;
  const JobTask& task_;
  const RunOptions& options_;
  JobClaims claims_;
  UniverseInfo then_;
  UniverseInfo now_;
  bool split_;  // it is not to be one commit
  uint64_t seen_ = 0;
  uint64_t commits_ = 0;
  std::vector<Item> pending_;
  CommitSize pending_size_;
};

}  // namespace

absl::StatusOr<Job> RunJob(RecordStore& store, Job job, const JobTask& task,
                           const RunOptions& options) {
  return Run(store, std::move(job), task, options).ToTheEnd();
}

JobTask ChangingDocuments(DocumentChange change) {
  return {.decide = [change = std::move(change)](
                        const ListedPair& pair, const StoredObject&,
                        const StoredObject& now) -> absl::StatusOr<std::optional<JobChange>> {
    if (absl::IsNotFound(now.status)) return std::nullopt;
    WK_ASSIGN_OR_RETURN(const Content stored, now.Unpack());
    const auto* before = std::get_if<Document>(&stored);
    if (before == nullptr) return std::nullopt;
    Document document = *before;
    absl::StatusOr<Counts> counts = change(pair.address, document);
    WK_RETURN_IF_ERROR(At(pair.address.ToString(), counts.status()));
    if (document == *before) return std::nullopt;
    auto records = PackObject(pair.address.kind, std::move(document));
    WK_RETURN_IF_ERROR(At(pair.address.ToString(), records.status()));
    return JobChange{{{}, {}, *std::move(records)}, *std::move(counts)};
  }};
}

}  // namespace worldkeep
