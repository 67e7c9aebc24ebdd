#include "worldkeep/chunks/world_storage.h"

#include "jobs/upgrade_job.h"
#include "records/record_store.h"
#include "records/when.h"
#include "util/errors.h"
#include "util/mutex.h"
#include "util/text.h"
#include "util/thread_pool.h"
#include "world/loading/column_decoder.h"
#include "world/new_storage.h"

namespace worldkeep {
namespace {

// Threads with a bounded queue, whose tasks complete futures.
class WorkQueue {
 public:
  WorkQueue(const char* what, int threads, size_t limit)
      : what_(what), limit_(limit), pool_(threads) {}

  absl::Status CheckRoom() const {
    if (pool_.queued() < limit_) return absl::OkStatus();
    return Exhausted("the limit of {} waiting {} is reached", limit_, what_);
  }

  // `work` is absl::StatusOr<T>(const std::stop_token&). `closing` cancels it as its future can.
  template <class T, class Work>
  Future<T> Start(const std::stop_token& closing, Work work) {
    const auto state = std::make_shared<detail::FutureState<T>>();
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

 private:
  const char* what_;
  size_t limit_;
  ThreadPool pool_;
};

}  // namespace

class WorldStorage::Impl {
 public:
  Impl(std::shared_ptr<RecordStore> records, const Schema& schema, std::string author)
      : records_(std::move(records)), schema_(schema), author_(std::move(author)) {}
  ~Impl() { closing_.request_stop(); }

  template <class T, class Work>
  Future<T> Read(Work work) {
    return loads_.StartIfRoom<T>(closing_.get_token(), std::move(work));
  }

  // `convert` is absl::StatusOr<T>(const StoredObject&).
  template <class T, class Convert>
  Future<T> Load(Address address, Revision as_of, Convert convert) {
    return Read<T>([this, address = std::move(address), as_of,
                    convert](const std::stop_token& stop) -> absl::StatusOr<T> {
      absl::StatusOr<T> result = absl::InternalError("the load gave no answer");
      const RecordStore::Sink take = [&](const StoredObject& object) {
        result = convert(object);
        return absl::OkStatus();
      };
      WK_RETURN_IF_ERROR(records_->LoadAsOf(as_of, std::vector{address}, stop, take).status());
      return result;
    });
  }

  // For what may take long.
  template <class T, class Work>
  Future<T> Stream(Work work) {
    return streams_.StartIfRoom<T>(closing_.get_token(), std::move(work));
  }

  Future<Revision> StreamColumns(Selection selection, Revision as_of, ColumnSink sink) {
    return Stream<Revision>([this, selection = std::move(selection), as_of,
                             sink = std::move(sink)](const std::stop_token& stop) {
      ColumnDecoder decoder(schema_, decoders_, sink, stop);
      const absl::StatusOr<Revision> revision = records_->LoadAsOf(
          as_of, selection, stop, std::bind_front(&ColumnDecoder::Add, &decoder));
      const absl::Status finished = decoder.Finish();
      return finished.ok() ? revision : finished;
    });
  }

  // `change` is absl::StatusOr<Revision>(RecordStore&, const std::string& author).
  template <class Change>
  Future<Done> ChangeWorlds(Change change) {
    return commits_.StartIfRoom<Done>(
        {}, [this, change = std::move(change)](const std::stop_token&) -> absl::StatusOr<Done> {
          WK_RETURN_IF_ERROR(change(*records_, author_).status());
          return Done();
        });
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
      const MutexLock lock(failure_mutex_);
      WK_RETURN_IF_ERROR(std::exchange(first_failure_, absl::OkStatus()));
      return Done();
    });
  }

  const std::shared_ptr<RecordStore>& records() const { return records_; }
  const Schema& schema() const { return schema_; }
  const std::string& author() const { return author_; }

 private:
  void NoteOutcome(const absl::Status& status) {
    const MutexLock lock(failure_mutex_);
    first_failure_.Update(status);
  }

  absl::StatusOr<Revision> Send(const Changes& changes, const std::stop_token& stop) {
    if (!changes.releases_.empty()) return Invalid("a claim is released through its lease");
    WK_ASSIGN_OR_RETURN(CommitRequest request, changes.Pack(author_));
    // Once sent, a commit is seen through, so that CANCELLED always means "not applied".
    if (stop.stop_requested()) return absl::CancelledError("the commit was cancelled");
    return records_->Commit(std::move(request));
  }

  std::shared_ptr<RecordStore> records_;
  const Schema& schema_;
  std::string author_;
  std::stop_source closing_;
  Mutex failure_mutex_;
  absl::Status first_failure_ ABSL_GUARDED_BY(failure_mutex_);

  // Last, so that their threads end before the members above. Streams have threads of their own
  // because a slow sink holds one.
  ThreadPool decoders_{ColumnDecoder::Threads()};
  WorkQueue loads_{"loads", 4, 65536};
  WorkQueue streams_{"streams", 4, 1024};
  WorkQueue commits_{"commits", 1, 4096};
};

std::unique_ptr<WorldStorage> NewWorldStorage(std::shared_ptr<RecordStore> records,
                                              const Schema& schema, std::string author) {
  return std::unique_ptr<WorldStorage>(new WorldStorage(
      std::make_unique<WorldStorage::Impl>(std::move(records), schema, std::move(author))));
}

WorldStorage::WorldStorage(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
WorldStorage::~WorldStorage() = default;

Future<Holder<ChunkStore>> WorldStorage::LoadColumn(std::string world, ColumnPos position,
                                                    Revision as_of) {
  return impl_->Load<Holder<ChunkStore>>(
      Address::Column(std::move(world), position), as_of,
      [&schema = schema()](const StoredObject& object) { return object.ToColumn(schema); });
}

Future<Holder<EntityStore>> WorldStorage::LoadPlayer(Uuid uuid, std::string group, Revision as_of) {
  return impl_->Load<Holder<EntityStore>>(
      Address::Player(uuid, std::move(group)), as_of,
      [&schema = schema()](const StoredObject& object) { return object.ToPlayer(schema); });
}

Future<Resource> WorldStorage::LoadResource(Address address, Revision as_of) {
  return impl_->Load<Resource>(std::move(address), as_of,
                               [](const StoredObject& object) -> absl::StatusOr<Resource> {
                                 WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
                                 return Resource{std::move(content), object.revision};
                               });
}

std::unique_ptr<Lease> WorldStorage::OpenLease(std::chrono::milliseconds time) {
  return std::unique_ptr<Lease>(new Lease(impl_->records(), schema(), impl_->author(), time));
}

std::unique_ptr<ViewSubscription> WorldStorage::WatchViews(std::string world, ViewSink sink) {
  return std::unique_ptr<ViewSubscription>(
      new ViewSubscription(impl_->records(), schema(), std::move(world), std::move(sink)));
}

std::unique_ptr<TickingSubscription> WorldStorage::WatchTicking(TickingQuery query,
                                                                TickingSink sink) {
  return std::unique_ptr<TickingSubscription>(
      new TickingSubscription(impl_->records(), std::move(query), std::move(sink)));
}

const Schema& WorldStorage::schema() const { return impl_->schema(); }
const std::shared_ptr<RecordStore>& WorldStorage::records() const { return impl_->records(); }
const std::string& WorldStorage::author() const { return impl_->author(); }

Future<Revision> WorldStorage::LoadArea(std::string world, Area area, ColumnSink sink,
                                        Revision as_of) {
  return impl_->StreamColumns(AreaSelection{std::move(world), area}, as_of, std::move(sink));
}

Future<Revision> WorldStorage::LoadColumns(const std::string& world,
                                           const std::vector<ColumnPos>& positions, ColumnSink sink,
                                           Revision as_of) {
  std::vector<Address> addresses;
  addresses.reserve(positions.size());
  for (const ColumnPos position : positions) addresses.push_back(Address::Column(world, position));
  return impl_->StreamColumns(std::move(addresses), as_of, std::move(sink));
}

Future<AddressPage> WorldStorage::List(ListQuery query) {
  return impl_->Read<AddressPage>([impl = impl_.get(), query = std::move(query)](
                                      const std::stop_token&) -> absl::StatusOr<AddressPage> {
    WK_ASSIGN_OR_RETURN(
        Listing listing,
        impl->records()->ListAsOf(query.as_of, {query.kind, query.owner, query.area, query.page}));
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
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, impl->records()->Describe());
    Names names;
    for (const WorldInfo& world : universe.worlds) names.push_back(world.name);
    return names;
  });
}

Future<Revision> WorldStorage::Resolve(std::string when, std::string world) {
  return impl_->Read<Revision>(
      [impl = impl_.get(), text = std::move(when),
       scope = Scope{std::move(world)}](const std::stop_token&) -> absl::StatusOr<Revision> {
        WK_ASSIGN_OR_RETURN(const When parsed, ParseWhen(text));
        WK_ASSIGN_OR_RETURN(const Point point, impl->records()->Resolve({parsed, scope}));
        return point.revision;
      });
}

Future<Heights> WorldStorage::HeightsOf(std::string world) {
  return impl_->Read<Heights>([impl = impl_.get(), name = std::move(world)](
                                  const std::stop_token&) -> absl::StatusOr<Heights> {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, impl->records()->Describe());
    const WorldInfo* found = universe.FindWorld(name);
    if (found == nullptr) return FailedPrecondition("there is no world \"{}\"", Printable(name));
    return found->heights();
  });
}

Future<Done> WorldStorage::CreateWorld(std::string name) {
  return impl_->ChangeWorlds([name = std::move(name)](RecordStore& store, const auto& author) {
    return store.CreateWorld({name}, author);
  });
}

Future<Done> WorldStorage::DeleteWorld(std::string name) {
  return impl_->ChangeWorlds([name = std::move(name)](RecordStore& store, const auto& author) {
    return store.DeleteWorld(name, author, false);
  });
}

Future<Done> WorldStorage::ForkWorld(std::string from, std::string name,
                                     std::chrono::seconds lifetime) {
  return impl_->ChangeWorlds([from = std::move(from), name = std::move(name), lifetime](
                                 RecordStore& store, const auto& author) {
    return store.ForkWorld({from, name, author, {}, {}, lifetime});
  });
}

Future<UpgradeReport> WorldStorage::Upgrade(UpgradeOptions options) {
  return impl_->Stream<UpgradeReport>(
      [impl = impl_.get(), options = std::move(options)](const std::stop_token& stop) {
        return RunUpgrade(*impl->records(), impl->schema(), impl->author(), options, stop);
      });
}

}  // namespace worldkeep
