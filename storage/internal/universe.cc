#include "worldkeep/storage/internal/universe.h"

#include "worldkeep/chunks/internal/names.h"

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/storage/internal/commit_check.h"
#include "worldkeep/storage/internal/definitions.h"
#include "worldkeep/storage/internal/listing.h"
#include "worldkeep/storage/internal/tokens.h"

namespace worldkeep {
namespace {

absl::StatusOr<std::vector<Owner>> ReadOwners(const Snapshot& snapshot) {
  std::vector<Owner> owners;
  const auto read = [&](std::string_view key, const Envelope& envelope) -> absl::Status {
    WK_ASSIGN_OR_RETURN(owners.emplace_back(), Owner::Decode(OwnerOfKey(key), envelope));
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(At("the list of worlds", ScanSealed(snapshot, kOwnerSpace, read)));
  return owners;
}

template <class T>
absl::StatusOr<std::shared_ptr<const T>> ReadAll(const char* what, const Snapshot& snapshot) {
  absl::StatusOr<T> all = T::Load(snapshot);
  WK_RETURN_IF_ERROR(At(what, all.status()));
  return std::make_shared<const T>(*std::move(all));
}

// A copy of one of a moment's tables, which takes its place.
template <class T>
T& Replace(std::shared_ptr<const T>& table) {
  const auto copy = std::make_shared<T>(*table);
  table = copy;
  return *copy;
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

Universe::Universe(std::unique_ptr<Engine> engine, UniverseOptions options)
    : engine_(std::move(engine)),
      journal_limits_(options.journal),
      leases_(static_cast<uint32_t>(Uuid::Random().low) | 1, std::move(options.log)),
      committer_(*engine_, feed_, std::move(options.clock)) {}

absl::StatusOr<std::unique_ptr<Universe>> Universe::Open(std::unique_ptr<Engine> engine,
                                                         UniverseOptions options) {
  std::unique_ptr<Universe> universe(new Universe(std::move(engine), std::move(options)));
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
  WK_RETURN_IF_ERROR(At("the leases", universe->leases_.Load(*snapshot)));
  WK_ASSIGN_OR_RETURN(const auto definitions,
                      ReadAll<Definitions>("the published definitions", *snapshot));
  WK_ASSIGN_OR_RETURN(const auto tokens, ReadAll<Tokens>("the tokens", *snapshot));
  universe->feed_.Publish(std::make_shared<const Moment>(
                              Moment{entry, catalog, definitions, tokens, std::move(snapshot)}),
                          {});
  return universe;
}

absl::StatusOr<LoadCursor> Universe::StartLoad(Selection selection) const {
  return LoadCursor::Start(feed_.moment(), std::move(selection));
}

absl::StatusOr<Revision> Universe::Load(const Selection& selection, const std::stop_token& stop,
                                        const Sink& sink) {
  WK_ASSIGN_OR_RETURN(LoadCursor cursor, StartLoad(selection));
  return cursor.Drain(stop, sink);
}

absl::StatusOr<Listing> Universe::List(const ListRequest& request) {
  WK_RETURN_IF_ERROR(CheckOwnerName(request.kind, request.owner));
  return ListObjects(*feed_.moment(), request);
}

absl::StatusOr<UniverseInfo> Universe::Describe() {
  const auto now = feed_.moment();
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

absl::StatusOr<Revision> Universe::Transact(const std::string& author, Committer::Build build) {
  WK_RETURN_IF_ERROR(CheckAuthor(author));
  return committer_.Run([&](Transaction& transaction) {
    transaction.Sign(author);
    return build(transaction);
  });
}

absl::StatusOr<std::optional<Revision>> Universe::TryCommit(CommitRequest& request) {
  const std::shared_ptr<const Moment> start = feed_.moment();
  // Asked first too, since an edit that was applied may not apply again.
  WK_ASSIGN_OR_RETURN(std::optional<Revision> earlier, start->FindCommit(request.id));
  if (earlier) return earlier;
  WK_ASSIGN_OR_RETURN(const auto bases, PrepareWrites(*start, request.writes));
  bool outdated = false;
  const auto revision = committer_.Run([&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(earlier, transaction.base().FindCommit(request.id));
    if (earlier) return absl::OkStatus();
    const Revision base = transaction.base().universe.revision;
    WK_ASSIGN_OR_RETURN(const std::optional<uint64_t> repeated, leases_.CheckCommit(request));
    if (repeated) {
      earlier = Revision{base.epoch, *repeated};
      return absl::OkStatus();
    }
    transaction.Sign(request.author, request.id);
    for (size_t i = 0; i < request.writes.size(); ++i) {
      const Write& write = request.writes[i];
      const auto since = leases_.CheckWrite(request.lease, write);
      const absl::Status status = since.ok() ? transaction.Apply(write, *since) : since.status();
      if (!status.ok()) return At(write.address.ToString(), status);
      outdated = bases[i] && transaction.base().ReadRevision(write.address).revision != *bases[i];
      if (outdated) return absl::CancelledError();
    }
    leases_.NoteCommit(request, base.number + (transaction.revises() ? 1 : 0), transaction.aside());
    return absl::OkStatus();
  });
  if (outdated && absl::IsCancelled(revision.status())) return std::nullopt;
  WK_RETURN_IF_ERROR(revision.status());
  return earlier.value_or(*revision);
}

absl::StatusOr<Revision> Universe::Commit(CommitRequest request, const std::stop_token& /*stop*/) {
  WK_RETURN_IF_ERROR(CheckRequest(request));
  while (true) {
    WK_ASSIGN_OR_RETURN(const std::optional<Revision> revision, TryCommit(request));
    if (revision) return *revision;
  }
}

absl::Status Universe::Publish(const std::vector<PublishedComponent>& components) {
  return committer_
      .Run([&](Transaction& transaction) {
        Definitions& definitions = Replace(transaction.next().definitions);
        for (const PublishedComponent& each : components) {
          WK_RETURN_IF_ERROR(At("component " + Printable(each.name),
                                definitions.Publish(each, transaction.aside())));
        }
        return absl::OkStatus();
      })
      .status();
}

absl::StatusOr<std::string> Universe::CreateToken(const std::string& name, Role role) {
  absl::StatusOr<std::string> secret;
  WK_RETURN_IF_ERROR(
      committer_
          .Run([&](Transaction& transaction) {
            const TokenInfo token{name, role, committer_.UnixMicros() / 1'000'000};
            secret = Replace(transaction.next().tokens).Create(token, transaction.aside());
            return secret.status();
          })
          .status());
  return secret;
}

absl::Status Universe::RevokeToken(const std::string& name) {
  return committer_
      .Run([&](Transaction& transaction) {
        return Replace(transaction.next().tokens).Revoke(name, transaction.aside());
      })
      .status();
}

absl::StatusOr<Revision> Universe::CreateWorld(const WorldInfo& world, const std::string& author) {
  WK_RETURN_IF_ERROR(CheckName("world", world.name));
  if (!world.origin.group.empty()) WK_RETURN_IF_ERROR(CheckName("group", world.origin.group));
  return Transact(author, [&](Transaction& transaction) {
    if (transaction.base().FindOwner(true, world.name).ok())
      return Exists("world \"{}\" exists", world.name);
    transaction.PutOwner({{}, false, world});
    return absl::OkStatus();
  });
}

absl::StatusOr<Revision> Universe::MarkWorld(const std::string& name, bool incomplete,
                                             const std::string& author) {
  return Transact(author, [&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
    Owner world = *stored;
    if (std::exchange(world.info.incomplete, incomplete) != incomplete) transaction.PutOwner(world);
    return absl::OkStatus();
  });
}

absl::StatusOr<Revision> Universe::DeleteWorld(const std::string& name, const std::string& author) {
  Owner world;
  auto revision = Transact(author, [&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
    WK_RETURN_IF_ERROR(leases_.CheckUnclaimed(name));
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
