// The calls of a Universe that make, change and delete worlds.

#include "chunks/names.h"
#include "storage/commit/job_changes.h"
#include "storage/history/past.h"
#include "storage/universe.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxWorlds = 10'000;
// A read of what a fork has not written looks into each of its ancestors.
constexpr size_t kMaxForkDepth = 32;
constexpr std::chrono::days kLongestLifetime(366);

absl::Status CheckFree(const UniverseState& state, const std::string& name) {
  return state.catalog->Find(true, name) == nullptr ? absl::OkStatus()
                                                    : Exists("world \"{}\" exists", name);
}

absl::Status AddWorld(Transaction& transaction, Owner world) {
  WK_RETURN_IF_ERROR(CheckFree(transaction.base(), world.info.name));
  if (transaction.base().catalog->worlds() >= kMaxWorlds)
    return FailedPrecondition("the limit of {} worlds is reached", kMaxWorlds);
  return transaction.PutOwner(std::move(world)).status();
}

// The game tells worlds apart by the UUID in their config. That is read from the parent: a read of
// the fork would be cached under an id that another world gets if this transaction fails.
absl::Status GiveNewUuid(Transaction& transaction, const UniverseState& source,
                         const ForkRequest& fork) {
  const Uuid uuid = Uuid::Random();
  for (const char* name : {"config.json", "instance.bson"}) {
    const StoredObject stored = source.Read(Address::WorldResource(fork.from, name));
    if (absl::IsNotFound(stored.status)) continue;
    WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
    auto* config = std::get_if<Document>(&content);
    if (config == nullptr || config->Find("UUID") == nullptr) continue;
    config->Set("UUID",
                config->Get<std::string>("UUID") != nullptr ? Value(uuid.ToString()) : Value(uuid));
    WK_ASSIGN_OR_RETURN(std::vector<Record> records,
                        PackObject(ObjectKind::kWorldResource, std::move(content)));
    WK_RETURN_IF_ERROR(transaction.Apply({Address::WorldResource(fork.name, name),
                                          transaction.base().universe.revision, std::move(records)},
                                         0));
  }
  return absl::OkStatus();
}

absl::Status Delete(Transaction& transaction, Owner world, bool forget) {
  world.deleted = transaction.revision();
  world.to_sweep.emplace(kHeadSpace);
  if (forget && !world.info.temporary) world.floor = world.deleted;
  transaction.Note(fmt::format("deleted world \"{}\"", world.info.name));
  return transaction.PutOwner(std::move(world)).status();
}

}  // namespace

absl::StatusOr<Revision> Universe::CreateWorld(const WorldInfo& world, const std::string& author) {
  WK_RETURN_IF_ERROR(CheckName("world", world.name));
  if (!world.origin.group.empty()) WK_RETURN_IF_ERROR(CheckName("group", world.origin.group));
  WK_RETURN_IF_ERROR(games::CheckGame(world.origin.game));
  if (world.origin.name.size() > kMaxNameBytes)
    return Invalid("the world's name in its save is longer than the limit of {} bytes",
                   kMaxNameBytes);
  return Transact(author, [&](Transaction& transaction) {
    transaction.Note(fmt::format("created world \"{}\"", world.name));
    return AddWorld(transaction, {.info = {world.name, world.incomplete, world.origin}});
  });
}

absl::StatusOr<Revision> Universe::ForkWorld(const ForkRequest& request) {
  WK_RETURN_IF_ERROR(CheckName("world", request.name));
  if (request.lifetime.count() < 0 || request.lifetime > kLongestLifetime)
    return Invalid("a temporary world lasts at most {} days", kLongestLifetime.count());
  return Transact(request.author, [&](Transaction& transaction) -> absl::Status {
    const UniverseState& base = transaction.base();
    if (request.lease != LeaseId{}) WK_RETURN_IF_ERROR(leases_.CheckOpen(request.lease));
    Revision as_of = request.as_of;
    const Job* job = as_of == Revision() ? UnfinishedJobOf(base, request.from) : nullptr;
    if (job != nullptr && job->touched) as_of = {base.universe.revision.epoch, job->before};
    WK_ASSIGN_OR_RETURN(const auto source, AsOf(std::make_shared<const UniverseState>(base), as_of,
                                                {OwnerName(true, request.from)}));
    const absl::StatusOr<const Owner*> found = source->FindOwner(true, request.from);
    if (!found.ok()) return job != nullptr ? InTheWay(*job) : found.status();
    const Owner& parent = **found;
    if (parent.info.incomplete)
      return FailedPrecondition("world \"{}\" is incomplete, so it cannot be forked", request.from);
    if (parent.bases.size() == kMaxForkDepth)
      return FailedPrecondition(
          "forks of forks are limited to a depth of {}; a world that is restored from a backup "
          "starts afresh",
          kMaxForkDepth);

    Owner fork{.info = {.name = request.name,
                        .origin = parent.info.origin.OfCopy(request.from),
                        .forked_from = request.from,
                        .temporary = request.temporary()},
               .bases = {{parent.id, source->universe.revision.number}},
               .lease = request.lease};
    fork.bases.insert(fork.bases.end(), parent.bases.begin(), parent.bases.end());
    if (request.lifetime.count() > 0) fork.info.ends = transaction.time() + request.lifetime;
    transaction.Note(fmt::format("forked world \"{}\" from \"{}\"", request.name, request.from));
    WK_RETURN_IF_ERROR(AddWorld(transaction, std::move(fork)));
    return GiveNewUuid(transaction, *source, request);
  });
}

absl::StatusOr<Revision> Universe::MarkWorld(const std::string& name, bool incomplete,
                                             const std::string& author) {
  return Transact(author, [&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
    Owner world = *stored;
    if (std::exchange(world.info.incomplete, incomplete) == incomplete) return absl::OkStatus();
    transaction.Note(
        fmt::format("marked world \"{}\" {}", name, incomplete ? "incomplete" : "complete"));
    return transaction.PutOwner(std::move(world)).status();
  });
}

absl::StatusOr<Revision> Universe::IdentifyWorld(const std::string& name, uint64_t identity,
                                                 const std::string& author) {
  if (identity == 0) return Invalid("an identity is never 0");
  return Transact(author, [&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
    Owner world = *stored;
    if (!world.info.origin.is_of_save())
      return FailedPrecondition("world \"{}\" has no origin", name);
    if (std::exchange(world.info.origin.world, identity) == identity) return absl::OkStatus();
    transaction.Note(fmt::format("identified world \"{}\" with its save", name));
    return transaction.PutOwner(std::move(world)).status();
  });
}

absl::StatusOr<Revision> Universe::RenameWorld(const std::string& name, const std::string& to,
                                               const std::string& author) {
  WK_RETURN_IF_ERROR(CheckName("world", to));
  return Transact(author, [&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
    WK_RETURN_IF_ERROR(CheckFree(transaction.base(), to));
    WK_RETURN_IF_ERROR(RenameInJobs(transaction, name, to));
    WK_RETURN_IF_ERROR(leases_.CheckUnclaimed(name));
    Owner world = *stored;
    world.info.name = to;
    world.since = transaction.revision();
    transaction.Note(fmt::format("renamed world \"{}\" to \"{}\"", name, to));
    return transaction.PutOwner(std::move(world)).status();
  });
}

absl::StatusOr<Revision> Universe::DeleteWorld(const std::string& name, const std::string& author,
                                               bool forget) {
  Owner world;
  WK_ASSIGN_OR_RETURN(
      const Revision revision, Transact(author, [&](Transaction& transaction) -> absl::Status {
        WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
        world = *stored;
        WK_RETURN_IF_ERROR(RenameInJobs(transaction, name, ""));
        WK_RETURN_IF_ERROR(leases_.CheckUnclaimed(name));
        return Delete(transaction, *stored, forget);
      }));
  if (forget)
    WK_RETURN_IF_ERROR(At("the world is deleted, but its space is not free yet", Reclaim(&world)));
  return revision;
}

absl::StatusOr<Revision> Universe::DiscardWorld(const std::string& name,
                                                const std::string& author) {
  return Transact(author, [&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
    if (!stored->info.temporary) return FailedPrecondition("world \"{}\" is not temporary", name);
    WK_RETURN_IF_ERROR(RenameInJobs(transaction, name, ""));
    WK_RETURN_IF_ERROR(leases_.CheckUnclaimed(name));
    return Delete(transaction, *stored, false);
  });
}

absl::StatusOr<OwnerId> Universe::IdOfWorld(const std::string& name) const {
  const auto now = feed_.state();
  WK_ASSIGN_OR_RETURN(const Owner* world, now->FindOwner(true, name));
  return world->id;
}

const games::Traits& Universe::TraitsOfWorld(const std::string& name) const {
  const auto now = feed_.state();
  const Owner* world = now->catalog->Find(true, name);
  return games::TraitsOf(world == nullptr ? "" : world->info.origin.game);
}

LeaseId Universe::LeaseOfWorld(const std::string& name) const {
  const auto now = feed_.state();
  const Owner* world = now->catalog->Find(true, name);
  return world == nullptr ? LeaseId{} : world->lease;
}

void Universe::EndTemporaryWorlds(Transaction& transaction) {
  // A program that only reads does not act on a clock that may be wrong.
  const Stopwatch& stopwatch = transaction.base().universe.stopwatch;
  const bool doubted =
      !may_collect_ && transaction.time() - stopwatch.seen > Stopwatch::kLongestGap;
  for (const Owner* world : transaction.base().catalog->Of(Catalog::Kind::kTemporary)) {
    const bool orphaned = world->lease != LeaseId{} && !leases_.CheckOpen(world->lease).ok();
    if (!orphaned && (doubted || transaction.time() < world->info.ends.value_or(WallTime::max())))
      continue;
    transaction.Sign("worldkeep");
    Delete(transaction, *world, false).IgnoreError();  // for a temporary world it reads nothing
    if (const Job* job = UnfinishedJobOf(transaction.next(), world->info.name)) {
      // It must not go on in a later world of that name.
      const absl::StatusOr<Job> ended = worldkeep::EndJob(transaction, {{job->id()}});
      if (ended.ok()) leases_.End(ended->lease, "lease_closed", transaction.unversioned());
    }
    leases_.TakeAll(world->info.name, transaction.unversioned());
  }
}

}  // namespace worldkeep
