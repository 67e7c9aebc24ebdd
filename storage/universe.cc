#include "storage/universe.h"

#include "chunks/names.h"
#include "records/letters.h"
#include "storage/commit/column_patch.h"
#include "storage/commit/commit_check.h"
#include "storage/commit/job_changes.h"
#include "storage/commit/name_index.h"
#include "storage/history/journal.h"
#include "storage/history/past.h"
#include "storage/state/definitions.h"
#include "storage/state/listing.h"
#include "storage/state/object_cache.h"
#include "storage/state/pins.h"
#include "storage/state/tokens.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

template <class T>
absl::StatusOr<std::shared_ptr<const T>> ReadAll(const char* what, const EngineSnapshot& snapshot) {
  absl::StatusOr<T> all = T::Load(snapshot);
  WK_RETURN_IF_ERROR(At(what, all.status()));
  return std::make_shared<const T>(*std::move(all));
}

std::set<OwnerName> OwnersOf(const Selection& selection) {
  if (const auto* area = std::get_if<AreaSelection>(&selection))
    return {OwnerName(true, area->world)};
  std::set<OwnerName> owners;
  for (const Address& address : std::get<std::vector<Address>>(selection))
    owners.emplace(address.in_world(), address.owner);
  return owners;
}

WorldInfo InfoOf(const Owner& world) {
  WorldInfo info = world.info;
  info.unreadable = MessageOf(world.unreadable);
  return info;
}

}  // namespace

absl::Status Universe::Initialize(Engine& engine, uint64_t epoch) {
  return engine.Write({UniverseEntry{{epoch, 0}}.Encode()});
}

Universe::Universe(std::unique_ptr<Engine> engine, UniverseOptions options)
    : engine_(std::move(engine)),
      log_(std::move(options.log)),
      stored_bytes_(std::move(options.stored_bytes)),
      leases_(static_cast<uint32_t>(Uuid::Random().low) | 1, log_),
      committer_(*engine_, feed_, std::move(options.clock)),
      may_collect_(options.served) {}

absl::StatusOr<std::unique_ptr<Universe>> Universe::Open(std::unique_ptr<Engine> engine,
                                                         UniverseOptions options) {
  const auto cache = std::make_shared<ObjectCache>(options.cache_bytes);
  std::unique_ptr<Universe> universe(new Universe(std::move(engine), std::move(options)));
  auto snapshot = universe->engine_->NewSnapshot();
  const auto sealed = GetSealed(*snapshot, kUniverseKey);
  WK_RETURN_IF_ERROR(At("the universe's revision", sealed.status()));
  const std::optional<Envelope>& envelope = *sealed;
  if (!envelope) return DataLoss("the universe's revision is missing");
  WK_ASSIGN_OR_RETURN(UniverseEntry entry, UniverseEntry::Decode(*envelope));
  if (entry.stopwatch.seen == std::chrono::sys_seconds()) {  // as in format 1
    const auto last = ReadJournalEntry(*snapshot, entry.revision.number);
    if (last.ok()) entry.stopwatch = entry.stopwatch.At(last->time);
  }
  WK_ASSIGN_OR_RETURN(const auto catalog, ReadAll<Catalog>("the list of worlds", *snapshot));
  WK_ASSIGN_OR_RETURN(const auto pins, ReadAll<Pins>("the snapshots", *snapshot));
  WK_ASSIGN_OR_RETURN(const auto jobs, ReadAll<JobTable>("the jobs", *snapshot));
  WK_RETURN_IF_ERROR(At("the leases", universe->leases_.Load(*snapshot)));
  WK_ASSIGN_OR_RETURN(const auto definitions,
                      ReadAll<Definitions>("the published definitions", *snapshot));
  WK_ASSIGN_OR_RETURN(const auto tokens, ReadAll<Tokens>("the tokens", *snapshot));
  universe->feed_.Publish(
      std::make_shared<const UniverseState>(UniverseState{entry, catalog, definitions, tokens, pins,
                                                          jobs, std::move(snapshot), cache}),
      {});
  // A short command may be over before the first call of Expire. If this fails, that tries again.
  universe->committer_
      .Run([&](Transaction& transaction) {
        universe->EndTemporaryWorlds(transaction);
        return absl::OkStatus();
      })
      .IgnoreError();
  return universe;
}

UniverseStats Universe::Stats() const {
  const auto [leases, claims] = leases_.Count();
  const UniverseEntry now = feed_.state()->universe;
  return {now.revision.number, now.history_bytes, now.pinned_bytes, leases, claims,
          feed_.readers()};
}

absl::StatusOr<LoadCursor> Universe::StartLoad(Selection selection, Revision as_of) const {
  WK_ASSIGN_OR_RETURN(auto state,
                      AsOf(feed_.state(), as_of,
                           as_of == Revision() ? std::set<OwnerName>() : OwnersOf(selection)));
  return LoadCursor::Start(std::move(state), std::move(selection));
}

absl::StatusOr<Revision> Universe::LoadAsOf(Revision as_of, const Selection& selection,
                                            const std::stop_token& stop, const Sink& sink) {
  WK_ASSIGN_OR_RETURN(LoadCursor cursor, StartLoad(selection, as_of));
  return cursor.Drain(stop, sink);
}

absl::StatusOr<Listing> Universe::ListAsOf(Revision as_of, const ListRequest& request) {
  WK_RETURN_IF_ERROR(CheckOwnerName(request.kind, request.owner));
  WK_ASSIGN_OR_RETURN(const auto state, AsOf(feed_.state(), as_of,
                                             {OwnerName(InWorld(request.kind), request.owner)}));
  return ListObjects(*state, request);
}

absl::StatusOr<FoundPlayers> Universe::FindPlayersAsOf(Revision as_of, const PlayerQuery& query) {
  if (!query.group.empty()) WK_RETURN_IF_ERROR(CheckName("group", query.group));
  WK_ASSIGN_OR_RETURN(const auto state,
                      query.group.empty()
                          ? AsOf(feed_.state(), as_of)
                          : AsOf(feed_.state(), as_of, {OwnerName(false, query.group)}));
  return LookUpPlayers(*state, query);
}

absl::StatusOr<UniverseInfo> Universe::DescribeWorld(Revision as_of,
                                                     const std::string& name) const {
  WK_ASSIGN_OR_RETURN(const auto state, AsOf(feed_.state(), as_of, {OwnerName(true, name)}));
  UniverseInfo info{state->universe.revision, {}, {}};
  if (const Owner* world = state->catalog->Find(true, name)) info.worlds.push_back(InfoOf(*world));
  return info;
}

absl::StatusOr<UniverseInfo> Universe::DescribeAsOf(Revision as_of) {
  WK_ASSIGN_OR_RETURN(const auto state, AsOf(feed_.state(), as_of));
  UniverseInfo info{state->universe.revision, {}, {}};
  for (const auto& [key, owner] : state->catalog->live()) {
    if (owner->is_group) {
      info.groups.push_back(owner->info.name);
    } else {
      info.worlds.push_back(InfoOf(*owner));
    }
  }
  for (const auto& [id, job] : state->jobs->jobs) {
    // One that forgets has nothing to go back to.
    if (IsAmid(*job, info.revision.number) && !job->order.forget)
      info.jobs.push_back({NameOf(job->order.kind), job->before, job->worlds, job->groups});
  }
  return info;
}

absl::StatusOr<Revision> Universe::Transact(const std::string& author, Committer::Build build) {
  WK_RETURN_IF_ERROR(CheckAuthor(author));
  may_collect_ = true;
  return committer_.Commit([&](Transaction& transaction) {
    transaction.Sign(author);
    return build(transaction);
  });
}

absl::StatusOr<std::vector<Write>> Universe::Deliver(Transaction& transaction, LeaseId by,
                                                     const Write& delivery) {
  const Address& column = delivery.address;
  WK_RETURN_IF_ERROR(transaction.base().FindOwner(true, column.owner).status());
  std::vector<Write> writes;
  if (delivery.delivery->empty()) return writes;
  // Any other holder would write over them.
  if (const LeaseId holder = leases_.HolderOf(column);
      holder == LeaseId{} || leases_.TakesDeliveries(holder)) {
    Write write = delivery;
    const absl::StatusOr<Revision> read = MergePatch(transaction.base(), write);
    if (IsTransient(read.status())) return read.status();
    if (read.ok()) {
      write.read = *read;
      WK_RETURN_IF_ERROR(transaction.Apply(writes.emplace_back(std::move(write)), std::nullopt));
      return writes;
    }
  }
  for (const Value& entity : *delivery.delivery) {
    Write& write = writes.emplace_back(Write{NewLetter(column, Letter::Kind::kEntity), {}, {}});
    WK_ASSIGN_OR_RETURN(write.records, PackObject(write.address.kind, *entity.As<Document>()));
    WK_ASSIGN_OR_RETURN(const auto since, leases_.CheckWrite(by, write));
    WK_RETURN_IF_ERROR(transaction.Apply(write, since));
  }
  return writes;
}

absl::StatusOr<std::optional<Revision>> Universe::TryCommit(CommitRequest& request,
                                                            CommitRefusal& refusal) {
  using Reason = CommitRefusal::Reason;
  const auto refuse = [&refusal](const Write& write, const absl::Status& status) {
    return refusal.Blame(write.address, At(write.address.ToString(), status));
  };
  const SharedState start = feed_.state();
  // Asked first too, since an edit that was applied may not apply again.
  WK_ASSIGN_OR_RETURN(std::optional<Revision> earlier, start->FindCommit(request.id));
  if (earlier) return earlier;
  start->ReadAhead(request.writes.size(), [&](size_t i) { return request.writes[i].address; });
  WK_ASSIGN_OR_RETURN(const auto bases, PrepareWrites(*start, request, refusal));
  std::vector<Write> delivered;
  bool outdated = false;
  const auto revision = committer_.Commit([&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(earlier, transaction.base().FindCommit(request.id));
    if (earlier) return absl::OkStatus();
    const Revision base = transaction.base().universe.revision;
    const absl::StatusOr<std::optional<uint64_t>> repeated = leases_.CheckCommit(request);
    if (!repeated.ok()) {
      refusal.reason =
          leases_.CheckOpen(request.lease).ok() ? Reason::kOvertaken : Reason::kLeaseEnded;
      return repeated.status();
    }
    if (*repeated) {
      earlier = Revision{base.epoch, **repeated};
      return absl::OkStatus();
    }
    transaction.Sign(request.author, request.id);
    if (request.job) WK_RETURN_IF_ERROR(BeforeStep(transaction, request));
    for (size_t i = 0; i < request.writes.size(); ++i) {
      Write& write = request.writes[i];
      if (write.delivery) {
        auto made = Deliver(transaction, request.lease, write);
        if (!made.ok()) return refuse(write, made.status());
        std::ranges::move(*made, std::back_inserter(delivered));
        continue;
      }
      // Only a delivery can have come between. Starting over for each might never end.
      if (write.patch && transaction.base().ReadRevision(write.address).revision != bases[i])
        WK_RETURN_IF_ERROR(refuse(write, MergePatch(transaction.base(), write).status()));
      const auto since = leases_.CheckWrite(request.lease, write);
      if (!since.ok()) {
        const bool taken = leases_.HolderOf(write.address) != LeaseId{};
        refusal = {write.address, taken ? Reason::kClaimed : Reason::kNotClaimed};
        return At(write.address.ToString(), since.status());
      }
      if (const absl::Status status = transaction.Apply(write, *since); !status.ok())
        return refuse(write, status);
      // An unclaimed write that names its base has just been checked against it.
      const bool checked = write.patch || (!*since && write.read == bases[i]);
      outdated = bases[i] && !checked &&
                 transaction.base().ReadRevision(write.address).revision != *bases[i];
      if (outdated) return absl::CancelledError();
    }
    if (request.job) WK_RETURN_IF_ERROR(AfterStep(transaction, *request.job));
    leases_.NoteCommit(request, base.number + (transaction.revises() ? 1 : 0),
                       transaction.unversioned());
    return absl::OkStatus();
  });
  if (outdated && absl::IsCancelled(revision.status())) return std::nullopt;
  WK_RETURN_IF_ERROR(revision.status());
  board_.Announce(delivered);
  return earlier.value_or(*revision);
}

absl::StatusOr<Revision> Universe::Commit(CommitRequest request, const std::stop_token& /*stop*/) {
  CommitRefusal unread;
  return CommitOrExplain(std::move(request), unread);
}

absl::StatusOr<Revision> Universe::CommitOrExplain(CommitRequest request, CommitRefusal& refusal) {
  WK_RETURN_IF_ERROR(CheckRequest(request, refusal));
  may_collect_ = true;
  const auto given = std::ssize(request.writes);
  while (true) {
    WK_ASSIGN_OR_RETURN(const std::optional<Revision> revision, TryCommit(request, refusal));
    if (revision) {
      board_.Announce(request.writes);
      return *revision;
    }
    request.writes.erase(request.writes.begin() + given, request.writes.end());
    for (Write& write : request.writes) {
      if (write.edit) write.records.clear();  // they are of the column as it was
    }
  }
}

}  // namespace worldkeep
