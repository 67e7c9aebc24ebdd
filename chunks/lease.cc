#include "worldkeep/chunks/lease.h"

#include <thread>

#include "worldkeep/chunks/internal/backoff.h"
#include "worldkeep/chunks/internal/claim_book.h"
#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

constexpr int kMaxWaitingCommits = 4096;

}  // namespace

class Lease::Impl {
 public:
  Impl(std::shared_ptr<RecordStore> records, const Schema& schema, const LeaseRequest& lease)
      : schema_(schema),
        records_(std::move(records)),
        holder_(lease.holder),
        book_(*records_, lease, closing_.get_token(),
              {std::bind_front(&Impl::MakeClaim, this), [this](LeaseId id) {
                 heart_ = std::jthread([this, id](const std::stop_token& stop) { Beat(id, stop); });
               }}) {}

  ~Impl() {
    closing_.request_stop();
    inlet_->Close();
    packer_.Finish();
    RunOn<Done>(caller_, []() -> absl::StatusOr<Done> { return Done(); }).Get().IgnoreError();
    heart_ = {};
    caller_.Finish();
    book_.Close();
  }

  // `convert` is absl::StatusOr<T>(Claim, const StoredObject&).
  template <class T, class Convert>
  Future<T> Want(const Address& target, ClaimOptions options, Convert convert) {
    if (const absl::Status status = CheckTarget(target); !status.ok())
      return Future<T>::Ready(status);
    const auto state = std::make_shared<detail::FutureState<T>>();
    const auto cancel = [this, inlet = inlet_, state = state.get(), target] {
      state->Complete(absl::CancelledError("the claim was cancelled"));
      inlet->Execute([this, target] { Call([this, target] { book_.DropCancelled(target); }); });
    };
    using OnCancel = std::stop_callback<std::function<void()>>;
    // The callback goes before the state that it points to.
    const auto kept =
        std::make_shared<std::pair<decltype(state), std::optional<OnCancel>>>(state, std::nullopt);
    kept->second.emplace(state->stop().get_token(), cancel);
    const auto deliver = [this, kept, convert](Claim claim, StoredObject object) {
      decoder_.Execute([state = kept->first, convert, claim = std::move(claim),
                        object = std::move(object)]() mutable {
        state->Complete(claim.target() == nullptr ? object.status
                                                  : convert(std::move(claim), object));
      });
    };
    Call([this, target,
          request = ClaimBook::Request{std::move(options), state->stop().get_token(), deliver}] {
      book_.Want(target, request);
    });
    return Future<T>(state);
  }

  Future<Revision> Commit(Changes changes) {
    if (++commits_ > kMaxWaitingCommits) {
      --commits_;
      return Future<Revision>::Ready(
          Exhausted("the limit of {} waiting commits is reached", kMaxWaitingCommits));
    }
    const auto state = std::make_shared<detail::FutureState<Revision>>();
    packer_.Execute([this, state, changes = std::move(changes)] {
      Call([this, state, releases = changes.releases_, request = changes.Pack(holder_)]() mutable {
        --commits_;
        if (state->stop().stop_requested())
          request = absl::CancelledError("the commit was cancelled");
        state->Complete(request.ok() ? book_.Commit(*std::move(request), releases)
                                     : request.status());
      });
    });
    return Future<Revision>(state);
  }

  Future<Done> Fork(ForkRequest request) {
    const auto state = std::make_shared<detail::FutureState<Done>>();
    request.author = holder_;
    packer_.Execute([this, state, request = std::move(request)] {
      Call([this, state, request] {
        const absl::Status status = book_.Fork(request);
        state->Complete(status.ok() ? absl::StatusOr<Done>(Done()) : status);
      });
    });
    return Future<Done>(state);
  }

  const Schema& schema() const { return schema_; }

 private:
  Claim MakeClaim(const Address& target, uint64_t serial) {
    // By way of the packer, so that the release comes after the commits that are there.
    return Claim({new Address(target), [this, inlet = inlet_, serial](const Address* ended) {
                    inlet->Execute([this, serial, target = *ended] {
                      Call([this, serial, target] { book_.Ended(target, serial); });
                    });
                    delete ended;
                  }});
  }

  // Runs `task` on the book's thread. Sending comes after all that is queued, so that it is of many
  // things at once.
  void Call(std::function<void()> task) {
    caller_.Execute([this, task = std::move(task)] {
      task();
      SendSoon();
    });
  }

  void SendSoon() {
    if (closing_.stop_requested() || std::exchange(send_queued_, true)) return;
    caller_.Execute([this] {
      send_queued_ = false;
      if (book_.Send()) SendSoon();
    });
  }

  // What it hears may be out of date by the time the book gets to it, so the book asks again.
  void Beat(LeaseId id, const std::stop_token& stop) {
    uint64_t version = 0;
    for (int failures = 0; !stop.stop_requested();) {
      const absl::StatusOr<LeaseNews> news = records_->RenewLease(id, version, stop);
      const bool forgotten = news.ok() && news->waits_forgotten;
      const bool eventful =
          news.ok() ? forgotten || !news->empty() : absl::IsAborted(news.status());
      if (!closing_.stop_requested()) {
        Call([this, eventful, forgotten] {
          if (eventful) book_.Refresh(forgotten, closing_.get_token());
        });
      }
      failures = news.ok() ? 0 : failures + 1;
      if (news.ok()) version = news->version;
      if (failures > 0) WaitOrStop(Backoff(failures), stop);
    }
  }

  const Schema& schema_;
  std::shared_ptr<RecordStore> records_;
  std::string holder_;
  std::stop_source closing_;
  std::atomic<int> commits_ = 0;
  bool send_queued_ = false;  // of the book's thread, as are the two below
  ClaimBook book_;
  std::jthread heart_;

  ThreadPool decoder_{1};
  ThreadPool caller_{1};  // the book's thread
  ThreadPool packer_{1};
  std::shared_ptr<Inlet> inlet_ = std::make_shared<Inlet>(packer_);
};

namespace {

template <class Store>
absl::StatusOr<Claimed<Store>> WithClaim(Claim claim, absl::StatusOr<Holder<Store>> holder) {
  if (absl::IsNotFound(holder.status())) return Claimed<Store>{std::move(claim), std::nullopt};
  WK_RETURN_IF_ERROR(holder.status());
  return Claimed<Store>{std::move(claim), *std::move(holder)};
}

}  // namespace

Lease::Lease(std::shared_ptr<RecordStore> records, const Schema& schema, std::string holder,
             std::chrono::milliseconds time)
    : impl_(std::make_unique<Impl>(std::move(records), schema,
                                   LeaseRequest{std::move(holder), time})) {}

Lease::~Lease() = default;

Future<Claimed<ChunkStore>> Lease::ClaimColumn(std::string world, ColumnPos position,
                                               ClaimOptions options) {
  return impl_->Want<Claimed<ChunkStore>>(
      Address::Column(std::move(world), position), std::move(options),
      [&schema = impl_->schema()](Claim claim, const StoredObject& object) {
        return WithClaim(std::move(claim), object.ToColumn(schema));
      });
}

Future<Claimed<EntityStore>> Lease::ClaimPlayer(Uuid uuid, std::string group,
                                                ClaimOptions options) {
  return impl_->Want<Claimed<EntityStore>>(
      Address::Player(uuid, std::move(group)), std::move(options),
      [&schema = impl_->schema()](Claim claim, const StoredObject& object) {
        return WithClaim(std::move(claim), object.ToPlayer(schema));
      });
}

Future<Claim> Lease::ClaimWorld(std::string name, ClaimOptions options) {
  return impl_->Want<Claim>(
      Address::World(std::move(name)), std::move(options),
      [](Claim claim, const StoredObject&) -> absl::StatusOr<Claim> { return claim; });
}

Future<Revision> Lease::Commit(Changes changes) { return impl_->Commit(std::move(changes)); }

Future<Done> Lease::ForkWorld(std::string from, std::string name) {
  return impl_->Fork({std::move(from), std::move(name)});
}

}  // namespace worldkeep
