#include "worldkeep/storage/internal/universe.h"

#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/chunks/palette.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/internal/commit_check.h"
#include "worldkeep/storage/internal/listing.h"
#include "worldkeep/storage/internal/transaction.h"

namespace worldkeep {
namespace {

absl::StatusOr<std::vector<Owner>> ReadOwners(const Snapshot& snapshot) {
  std::vector<Owner> owners;
  absl::Status status;
  const auto read = [&](std::string_view key, std::string_view value) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Envelope envelope, Unseal(key, std::string(value)));
    WK_ASSIGN_OR_RETURN(owners.emplace_back(), Owner::Decode(OwnerOfKey(key), envelope));
    return absl::OkStatus();
  };
  status.Update(snapshot.Scan(kOwnerSpace, KeyAfter(kOwnerSpace), [&](auto key, auto value) {
    status = read(key, value);
    return status.ok();
  }));
  WK_RETURN_IF_ERROR(At("the list of worlds", status));
  return owners;
}

// One key at a time, because RocksDB 7.8's range deletions have known faults.
absl::Status RemoveKeys(Engine& engine, const std::string& prefix) {
  for (std::string next = prefix;;) {
    Batch batch;
    WK_RETURN_IF_ERROR(engine.NewSnapshot()->Scan(next, KeyAfter(prefix), [&](auto key, auto) {
      batch.push_back({std::string(key), std::nullopt});
      return batch.size() < kMaxCommitRecords;
    }));
    if (batch.empty()) return absl::OkStatus();
    WK_RETURN_IF_ERROR(engine.Write(batch));
    next = batch.back().key;
  }
}

}  // namespace

absl::Status Universe::Initialize(Engine& engine, uint64_t epoch) {
  return engine.Write({UniverseEntry{{epoch, 0}}.Encode()});
}

absl::StatusOr<std::unique_ptr<Universe>> Universe::Open(std::unique_ptr<Engine> engine,
                                                         Clock clock) {
  std::unique_ptr<Universe> universe(new Universe(std::move(engine), std::move(clock)));
  auto snapshot = universe->engine_->NewSnapshot();
  const auto sealed = GetSealed(*snapshot, kUniverseKey);
  WK_RETURN_IF_ERROR(At("the universe's revision", sealed.status()));
  const std::optional<Envelope>& envelope = *sealed;
  if (!envelope) return Damaged("the universe's revision is missing");
  WK_ASSIGN_OR_RETURN(const UniverseEntry entry, UniverseEntry::Decode(*envelope));
  WK_ASSIGN_OR_RETURN(const std::vector<Owner> owners, ReadOwners(*snapshot));
  auto catalog = std::make_shared<Catalog>();
  for (const Owner& owner : owners) {
    if (owner.deleted) {
      universe->Purge(owner);
    } else {
      (*catalog)[{owner.is_group, owner.info.name}] = owner;
    }
  }
  universe->moment_ = std::make_shared<const Moment>(Moment{entry, catalog, std::move(snapshot)});
  return universe;
}

std::shared_ptr<const Moment> Universe::moment() const {
  const std::lock_guard lock(moment_mutex_);
  return moment_;
}

absl::StatusOr<LoadCursor> Universe::StartLoad(Selection selection) const {
  return LoadCursor::Start(moment(), std::move(selection));
}

absl::StatusOr<Revision> Universe::Load(const Selection& selection, const std::stop_token& stop,
                                        const Sink& sink) {
  WK_ASSIGN_OR_RETURN(LoadCursor cursor, StartLoad(selection));
  while (!cursor.done()) {
    if (stop.stop_requested()) return absl::CancelledError("the load was cancelled");
    WK_RETURN_IF_ERROR(sink(cursor.Next()));
  }
  return cursor.revision();
}

absl::StatusOr<Listing> Universe::List(const ListRequest& request) {
  WK_RETURN_IF_ERROR(CheckOwnerName(request.kind, request.owner));
  return ListObjects(*moment(), request);
}

absl::StatusOr<UniverseInfo> Universe::Describe() {
  const auto now = moment();
  UniverseInfo info{now->universe.revision, {}, {}};
  for (const auto& [key, owner] : *now->catalog) {
    if (owner.is_group) {
      info.groups.push_back(owner.info.name);
    } else {
      info.worlds.push_back(owner.info);
    }
  }
  return info;
}

absl::StatusOr<Revision> Universe::Transact(
    const std::string& author, absl::FunctionRef<absl::Status(const Moment&, Transaction&)> build) {
  if (author.size() > kMaxNameBytes) {
    return Invalid("the author is longer than the limit of {} bytes", kMaxNameBytes);
  }
  const std::lock_guard commit_lock(commit_mutex_);
  const auto base = moment();
  Transaction transaction(*base);
  WK_RETURN_IF_ERROR(build(*base, transaction));
  if (transaction.empty()) return base->universe.revision;

  const auto now = duration_cast<std::chrono::microseconds>(clock_().time_since_epoch());
  WK_RETURN_IF_ERROR(At("the commit may not have been stored",
                        engine_->Write(transaction.Finish(author, now.count()))));
  auto next = std::make_shared<const Moment>(
      Moment{transaction.universe(), transaction.catalog(), engine_->NewSnapshot()});
  const std::lock_guard moment_lock(moment_mutex_);
  moment_ = std::move(next);
  return transaction.universe().revision;
}

absl::StatusOr<std::optional<Revision>> Universe::FindCommit(Uuid id) const {
  if (id == Uuid()) return std::nullopt;
  const auto now = moment();
  WK_ASSIGN_OR_RETURN(const auto envelope, GetSealed(*now->snapshot, RequestKey(id)));
  if (!envelope) return std::nullopt;
  return Revision{now->universe.revision.epoch, envelope->revision};
}

absl::StatusOr<Revision> Universe::Commit(CommitRequest request) {
  WK_RETURN_IF_ERROR(CheckCommit(request));
  std::optional<Revision> earlier;
  auto revision =
      Transact(request.author, [&](const Moment&, Transaction& transaction) -> absl::Status {
        WK_ASSIGN_OR_RETURN(earlier, FindCommit(request.id));
        if (earlier) return absl::OkStatus();
        transaction.set_request_id(request.id);
        for (const Write& write : request.writes) {
          const absl::Status status = transaction.Apply(write);
          if (!status.ok()) return At(write.address.ToString(), status);
        }
        return absl::OkStatus();
      });
  return earlier ? *earlier : revision;
}

absl::StatusOr<Revision> Universe::CreateWorld(const WorldInfo& world, const std::string& author) {
  WK_RETURN_IF_ERROR(CheckName("world", world.name));
  if (!world.origin.group.empty()) WK_RETURN_IF_ERROR(CheckName("group", world.origin.group));
  return Transact(author, [&](const Moment& base, Transaction& transaction) {
    if (base.FindOwner(true, world.name).ok()) return Exists("world \"{}\" exists", world.name);
    transaction.PutOwner({{}, false, world});
    return absl::OkStatus();
  });
}

absl::StatusOr<Revision> Universe::MarkWorld(const std::string& name, bool incomplete,
                                             const std::string& author) {
  return Transact(author, [&](const Moment& base, Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Owner* stored, base.FindOwner(true, name));
    Owner world = *stored;
    if (std::exchange(world.info.incomplete, incomplete) != incomplete) transaction.PutOwner(world);
    return absl::OkStatus();
  });
}

absl::StatusOr<Revision> Universe::DeleteWorld(const std::string& name, const std::string& author) {
  Owner world;
  auto revision =
      Transact(author, [&](const Moment& base, Transaction& transaction) -> absl::Status {
        WK_ASSIGN_OR_RETURN(const Owner* stored, base.FindOwner(true, name));
        world = *stored;
        world.deleted = true;
        transaction.PutOwner(world);
        return absl::OkStatus();
      });
  if (revision.ok()) Purge(world);
  return revision;
}

// Nothing can reach these keys any more. If this fails, the world's entry stays, and the next
// opening tries again.
void Universe::Purge(const Owner& world) {
  absl::Status status;
  for (const std::string_view space : {kHeadSpace, kRecordSpace}) {
    for (const ObjectKind kind : {ObjectKind::kColumn, ObjectKind::kWorldResource}) {
      status.Update(RemoveKeys(*engine_, std::string(space) + ObjectPrefix(kind, world.id)));
    }
  }
  if (status.ok()) engine_->Write({{OwnerKey(world.id), std::nullopt}}).IgnoreError();
}

}  // namespace worldkeep
