// A call that is answered in steps. Each step runs on an executor, and the next only once gRPC has
// taken the last message, so a slow reader costs one message of memory and no thread.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <mutex>

#include "worldkeep/chunks/future.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/proto/internal/wire.h"
#include "worldkeep/service/internal/gate.h"

namespace worldkeep {

enum class Progress : uint8_t {
  kSend,
  kSendAndFinish,
  kWait,  // for a poke
};

// `Reactor` is the one of gRPC that suits the call. It deletes itself when the call is over.
template <class Reactor, class Request, class Response>
class PacedCall : public Reactor {
 public:
  // Any thread. Has Step run again, now or after the message that is being sent.
  void Poke() {
    const std::lock_guard lock(mutex_);
    poked_ = true;
    if (!std::exchange(busy_, true)) executor_.Execute([this] { Run(); });
  }

  // After the constructor.
  Reactor* Start() {
    Resume();
    return this;
  }

  void OnCancel() override { Poke(); }
  void OnDone() override { delete this; }

 protected:
  static constexpr bool kUnary = std::is_same_v<Reactor, grpc::ServerUnaryReactor>;

  PacedCall(Gate& gate, Executor& executor, grpc::CallbackServerContext& context)
      : gate_(gate),
        executor_(executor),
        context_(context),
        pass_(gate, context, Request::descriptor()) {}

  virtual absl::StatusOr<Progress> Step(Response& response) = 0;

  bool admitted() const { return pass_.Check().ok(); }
  // What the call keeps in memory, beside its response.
  absl::Status Charge(size_t bytes) { return pass_.Charge(kept_ = bytes); }
  std::function<void()> poker() {
    return [this] { Poke(); };
  }

  // For OnWriteDone.
  void Sent(bool ok) {
    stall_.reset();
    if (last_ && rest_.empty()) return;  // it went with the status
    ok ? Resume() : End(absl::CancelledError());
  }

 private:
  // Clients refuse messages beyond 4 MiB by default.
  static constexpr size_t kFragmentBytes = size_t{3} << 20;
  // A reader that takes nothing for this long is dropped, since it keeps old data on the disk.
  static constexpr std::chrono::minutes kMaxStall{5};

  void Resume() {
    executor_.Execute([this] { Run(); });
  }

  void End(const absl::Status& status) {
    pass_.End(status);
    this->Finish(ToWire(status));
  }

  absl::StatusOr<Progress> CheckedStep() {
    if (context_.IsCancelled()) return absl::CancelledError();
    WK_RETURN_IF_ERROR(pass_.Check());
    const absl::StatusOr<Progress> stepped = Step(response_);
    WK_RETURN_IF_ERROR(pass_.CheckLead());
    WK_ASSIGN_OR_RETURN(const Progress progress, stepped);
    if (progress == Progress::kWait && gate_.stopping().stop_requested())
      return Unavailable("the service is stopping");
    return progress;
  }

  void Run() {
    response_ = Response();
    while (rest_.empty()) {
      std::unique_lock lock(mutex_);
      poked_ = false;
      lock.unlock();
      const absl::StatusOr<Progress> progress = CheckedStep();
      if (!progress.ok()) return End(progress.status());
      last_ = *progress == Progress::kSendAndFinish;
      if (*progress != Progress::kWait) break;
      lock.lock();
      busy_ = poked_;
      if (!busy_) return;
    }
    if constexpr (kUnary) {
      End(absl::OkStatus());
    } else {
      Send();
    }
  }

  void Send() {
    if (response_.ByteSizeLong() > kFragmentBytes) {
      rest_ = large_ = std::exchange(response_, {}).SerializeAsString();
    }
    if (!rest_.empty()) {
      response_.mutable_fragment()->set_data(std::string(rest_.substr(0, kFragmentBytes)));
      rest_.remove_prefix(response_.fragment().data().size());
      response_.mutable_fragment()->set_last(rest_.empty());
      if (rest_.empty()) std::string().swap(large_);
      if (const absl::Status room = pass_.Charge(kept_ + large_.size()); !room.ok())
        return End(room);
    }
    stall_ = gate_.timers().After(kMaxStall, [this] { context_.TryCancel(); });
    if (!last_ || !rest_.empty()) return this->StartWrite(&response_);
    pass_.End(absl::OkStatus());
    this->StartWriteAndFinish(&response_, {}, grpc::Status::OK);
  }

  Gate& gate_;
  Executor& executor_;
  grpc::CallbackServerContext& context_;
  Gate::Pass pass_;

  std::mutex mutex_;  // guards these two
  bool busy_ = true;  // a step is queued or running, a message is being sent, or the call is over
  bool poked_ = false;

  Response response_;
  size_t kept_ = 0;
  bool last_ = false;
  std::string large_;      // a response that goes in fragments
  std::string_view rest_;  // of that
  std::shared_ptr<void> stall_;
  std::stop_callback<std::function<void()>> on_stopping_{gate_.stopping().get_token(), poker()};
};

template <class Request, class Response, class Reactor = grpc::ServerWriteReactor<Response>>
class PacedStream : public PacedCall<Reactor, Request, Response> {
 public:
  void OnWriteDone(bool ok) override { this->Sent(ok); }

 protected:
  using PacedCall<Reactor, Request, Response>::PacedCall;
};

// A call of one step. `work` returns a Status; it is not started if the call has been cancelled.
template <class Request, class Work>
grpc::ServerUnaryReactor* Answer(Gate& gate, Executor& executor,
                                 grpc::CallbackServerContext* context, const Request* request,
                                 Work work) {
  // A request is there as it came, parsed, and unpacked.
  constexpr size_t kCopies = 4;
  const auto pass = std::make_shared<Gate::Pass>(gate, *context, Request::descriptor());
  absl::Status admitted = pass->Check();
  if (admitted.ok()) admitted = pass->Charge(kCopies * request->ByteSizeLong() + 4096);
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  const auto finish = [reactor, pass](const absl::Status& status) {
    pass->End(status);
    reactor->Finish(ToWire(status));
  };
  if (!admitted.ok()) {
    finish(admitted);
  } else {
    executor.Execute([context, finish, &held = *pass, work = std::move(work)] {
      const absl::Status worked = context->IsCancelled() ? absl::CancelledError() : work();
      const absl::Status leads = held.CheckLead();
      finish(leads.ok() ? worked : leads);
    });
  }
  return reactor;
}

}  // namespace worldkeep
