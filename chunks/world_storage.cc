#include "worldkeep/chunks/world_storage.h"

#include "worldkeep/chunks/internal/claim_table.h"
#include "worldkeep/chunks/internal/record_store.h"
#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/overloaded.h"

namespace worldkeep {
namespace {

// Threads with a bounded queue, whose tasks complete futures.
class Lane {
 public:
  Lane(const char* what, int threads, size_t limit) : what_(what), limit_(limit), pool_(threads) {}

  absl::Status CheckRoom() const {
    if (pool_.queued() < limit_) return absl::OkStatus();
    return Exhausted("the limit of {} waiting {} is reached", limit_, what_);
  }

  // `work` is absl::StatusOr<T>(const std::stop_token&). `closing` cancels it as its future can.
  template <class T, class Work>
  Future<T> Start(
      const std::stop_token& closing, Work work,
      std::shared_ptr<detail::FutureState<T>> state = std::make_shared<detail::FutureState<T>>()) {
    pool_.Execute([state, closing, work = std::move(work)]() mutable {
      const std::stop_callback on_closing(closing, [&state] { state->stop().request_stop(); });
      state->Complete(work(state->stop().get_token()));
    });
    return Future<T>(state);
  }

  template <class T, class Work>
  Future<T> StartIfRoom(const std::stop_token& closing, Work work) {
    const absl::Status room = CheckRoom();
    return room.ok() ? Start<T>(closing, std::move(work)) : Future<T>::Ready(room);
  }

  Executor& executor() { return pool_; }

 private:
  const char* what_;
  size_t limit_;
  ThreadPool pool_;
};

template <class Store>
absl::StatusOr<Holder<Store>> ToHolder(const StoredObject& object, const Registry<Store>& registry,
                                       ComponentType<Store, Revision> revision) {
  WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
  auto holder = Holder<Store>::Decode(registry, std::get<Document>(std::move(content)));
  if (!holder.ok()) return At(object.address.ToString(), holder.status());
  holder->Put(revision, object.revision);
  return holder;
}

}  // namespace

Changes& Changes::Add(Change change) {
  changes_.push_back(std::move(change));
  request_id_ = Uuid::Random();
  return *this;
}

Changes& Changes::PutColumn(std::string world, ColumnPos position, Holder<ChunkStore> column,
                            Revision read) {
  return Add({Address::Column(std::move(world), position), read, std::move(column)});
}

Changes& Changes::PutPlayer(Uuid uuid, Holder<EntityStore> player, Revision read,
                            std::string group) {
  return Add({Address::Player(uuid, std::move(group)), read, std::move(player)});
}

Changes& Changes::PutResource(Address address, Content content, Revision read) {
  return Add({std::move(address), read, std::move(content)});
}

Changes& Changes::Delete(Address address, Revision read) {
  return Add({std::move(address), read, {}});
}

class WorldStorage::Impl {
 public:
  Impl(std::shared_ptr<RecordStore> records, const Schema& schema, std::string author)
      : records_(std::move(records)), schema_(schema), author_(std::move(author)) {}
  ~Impl() {
    claims_->Close();
    closing_.request_stop();
  }

  template <class T, class Work>
  Future<T> Read(Work work) {
    return loads_.StartIfRoom<T>(closing_.get_token(), std::move(work));
  }

  template <class T, class Work>
  Future<T> Write(Work work) {
    return commits_.StartIfRoom<T>({}, std::move(work));
  }

  // `convert` is absl::StatusOr<T>(const StoredObject&).
  template <class T, class Convert>
  Future<T> Load(Address address, Convert convert) {
    return Read<T>([this, address = std::move(address),
                    convert](const std::stop_token& stop) -> absl::StatusOr<T> {
      WK_ASSIGN_OR_RETURN(const StoredObject object, records_->LoadOne(address, stop));
      return convert(object);
    });
  }

  template <class Store, class Convert>
  Future<Claimed<Store>> ClaimAndLoad(const Address& address, Convert convert) {
    using Result = Claimed<Store>;
    if (const absl::Status room = loads_.CheckRoom(); !room.ok())
      return Future<Result>::Ready(room);
    const auto state = std::make_shared<detail::FutureState<Result>>();
    const auto load = [this, address, convert](
                          const Claim& claim,
                          const std::stop_token& stop) -> absl::StatusOr<Result> {
      WK_ASSIGN_OR_RETURN(const StoredObject object, records_->LoadOne(address, stop));
      if (absl::IsNotFound(object.status)) return Result{claim, std::nullopt};
      WK_ASSIGN_OR_RETURN(Holder<Store> holder, convert(object));
      return Result{claim, std::move(holder)};
    };
    claims_->Acquire(address, state->stop().get_token(),
                     [this, state, load](const absl::StatusOr<Claim>& claim) {
                       if (!claim.ok()) return state->Complete(claim.status());
                       loads_.Start<Result>(closing_.get_token(), std::bind_front(load, *claim),
                                            state);
                     });
    return Future<Result>(state);
  }

  Future<Revision> Stream(Selection selection, ColumnSink sink) {
    return streams_.StartIfRoom<Revision>(
        closing_.get_token(), [this, selection = std::move(selection),
                               sink = std::move(sink)](const std::stop_token& stop) {
          return records_->Load(selection, stop, [&](const StoredObject& object) {
            sink(object.address.column, ToColumn(object));
            return absl::OkStatus();
          });
        });
  }

  absl::StatusOr<Holder<ChunkStore>> ToColumn(const StoredObject& object) const {
    return ToHolder(object, schema_.chunks(), schema_.types().column_revision);
  }

  absl::StatusOr<Holder<EntityStore>> ToPlayer(const StoredObject& object) const {
    return ToHolder(object, schema_.entities(), schema_.types().player_revision);
  }

  Future<Revision> Commit(Changes changes) {
    if (const absl::Status room = commits_.CheckRoom(); !room.ok()) {
      NoteOutcome(room);
      return Future<Revision>::Ready(room);
    }
    return commits_.Start<Revision>({}, [this, changes = std::move(changes)](const auto& stop) {
      absl::StatusOr<Revision> revision = Send(changes, stop);
      NoteOutcome(revision.status());
      return revision;
    });
  }

  Future<Done> Flush() {
    return commits_.Start<Done>({}, [this](const std::stop_token&) -> absl::StatusOr<Done> {
      const std::lock_guard lock(failure_mutex_);
      WK_RETURN_IF_ERROR(std::exchange(first_failure_, absl::OkStatus()));
      return Done();
    });
  }

  RecordStore& records() { return *records_; }
  const Schema& schema() const { return schema_; }
  const std::string& author() const { return author_; }

 private:
  void NoteOutcome(const absl::Status& status) {
    const std::lock_guard lock(failure_mutex_);
    first_failure_.Update(status);
  }

  absl::StatusOr<Revision> Send(const Changes& changes, const std::stop_token& stop) {
    CommitRequest request{author_, {}, changes.request_id_};
    CommitSize size;
    for (const Changes::Change& change : changes.changes_) {
      using Records = absl::StatusOr<std::vector<Record>>;
      const ObjectKind kind = change.address.kind;
      Records records = std::visit(
          Overloaded{[](std::monostate) -> Records { return std::vector<Record>(); },
                     [kind](const Content& content) { return PackObject(kind, content); },
                     [kind](const auto& holder) { return PackObject(kind, holder.Encode()); }},
          change.value);
      WK_RETURN_IF_ERROR(At(change.address.ToString(), records.status()));
      request.writes.push_back({change.address, change.read, *std::move(records)});
      size.Add(request.writes.back());
      WK_RETURN_IF_ERROR(size.Check());  // early, so that no more than one commit's worth is packed
    }
    // Once sent, a commit is seen through, so that CANCELLED always means "not applied".
    if (stop.stop_requested()) return absl::CancelledError("the commit was cancelled");
    return records_->Commit(std::move(request));
  }

  std::shared_ptr<RecordStore> records_;
  const Schema& schema_;
  std::string author_;
  std::stop_source closing_;
  std::mutex failure_mutex_;
  absl::Status first_failure_;  // guarded by failure_mutex_

  // Last, so that their threads end before the members above. Streams have threads of their own
  // because a slow sink holds one. Commits end first, since releasing a claim can start a load.
  Lane loads_{"loads", 4, 65536};
  Lane streams_{"streams", 4, 1024};
  Lane commits_{"commits", 1, 4096};
  std::shared_ptr<ClaimTable> claims_ = std::make_shared<ClaimTable>(commits_.executor());
};

WorldStorage::WorldStorage(std::shared_ptr<RecordStore> records, const Schema& schema,
                           std::string author)
    : impl_(std::make_unique<Impl>(std::move(records), schema, std::move(author))) {}

WorldStorage::~WorldStorage() = default;

Future<Holder<ChunkStore>> WorldStorage::LoadColumn(std::string world, ColumnPos position) {
  return impl_->Load<Holder<ChunkStore>>(Address::Column(std::move(world), position),
                                         std::bind_front(&Impl::ToColumn, impl_.get()));
}

Future<Holder<EntityStore>> WorldStorage::LoadPlayer(Uuid uuid, std::string group) {
  return impl_->Load<Holder<EntityStore>>(Address::Player(uuid, std::move(group)),
                                          std::bind_front(&Impl::ToPlayer, impl_.get()));
}

Future<Resource> WorldStorage::LoadResource(Address address) {
  return impl_->Load<Resource>(std::move(address),
                               [](const StoredObject& object) -> absl::StatusOr<Resource> {
                                 WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
                                 return Resource{std::move(content), object.revision};
                               });
}

Future<Claimed<ChunkStore>> WorldStorage::ClaimColumn(std::string world, ColumnPos position) {
  return impl_->ClaimAndLoad<ChunkStore>(Address::Column(std::move(world), position),
                                         std::bind_front(&Impl::ToColumn, impl_.get()));
}

Future<Claimed<EntityStore>> WorldStorage::ClaimPlayer(Uuid uuid, std::string group) {
  return impl_->ClaimAndLoad<EntityStore>(Address::Player(uuid, std::move(group)),
                                          std::bind_front(&Impl::ToPlayer, impl_.get()));
}

const Schema& WorldStorage::schema() const { return impl_->schema(); }

Future<Revision> WorldStorage::LoadArea(std::string world, Area area, ColumnSink sink) {
  return impl_->Stream(AreaSelection{std::move(world), area}, std::move(sink));
}

Future<Revision> WorldStorage::LoadColumns(const std::string& world,
                                           const std::vector<ColumnPos>& positions,
                                           ColumnSink sink) {
  std::vector<Address> addresses;
  addresses.reserve(positions.size());
  for (const ColumnPos position : positions) addresses.push_back(Address::Column(world, position));
  return impl_->Stream(std::move(addresses), std::move(sink));
}

Future<AddressPage> WorldStorage::List(ListQuery query) {
  return impl_->Read<AddressPage>([impl = impl_.get(), query = std::move(query)](
                                      const std::stop_token&) -> absl::StatusOr<AddressPage> {
    WK_ASSIGN_OR_RETURN(Listing listing,
                        impl->records().List({query.kind, query.owner, query.area, query.page}));
    AddressPage page{{}, std::move(listing.gaps), std::move(listing.next_page)};
    for (ListedObject& object : listing.objects)
      page.addresses.push_back(std::move(object.address));
    return page;
  });
}

Future<Revision> WorldStorage::Commit(Changes changes) { return impl_->Commit(std::move(changes)); }

Future<Done> WorldStorage::Flush() { return impl_->Flush(); }

Future<std::vector<std::string>> WorldStorage::ListWorlds() {
  using Names = std::vector<std::string>;
  return impl_->Read<Names>([impl = impl_.get()](const std::stop_token&) -> absl::StatusOr<Names> {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, impl->records().Describe());
    Names names;
    for (const WorldInfo& world : universe.worlds) names.push_back(world.name);
    return names;
  });
}

Future<Done> WorldStorage::CreateWorld(std::string name) {
  return impl_->Write<Done>(
      [impl = impl_.get(), name = std::move(name)](const std::stop_token&) -> absl::StatusOr<Done> {
        WK_RETURN_IF_ERROR(impl->records().CreateWorld({name}, impl->author()).status());
        return Done();
      });
}

Future<Done> WorldStorage::DeleteWorld(std::string name) {
  return impl_->Write<Done>(
      [impl = impl_.get(), name = std::move(name)](const std::stop_token&) -> absl::StatusOr<Done> {
        WK_RETURN_IF_ERROR(impl->records().DeleteWorld(name, impl->author()).status());
        return Done();
      });
}

}  // namespace worldkeep
