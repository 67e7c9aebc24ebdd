#include "service/calls/calls.h"

#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/server_context.h>

#include "service/calls/request.h"
#include "util/errors.h"
#include "util/mutex.h"
#include "wire/wire.h"

namespace worldkeep {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;

// About what gRPC and the service have for a call that holds nothing.
constexpr size_t kCallBytes = size_t{16} << 10;
constexpr size_t kLargeRequestBytes = size_t{256} << 10;
constexpr size_t kHeavyWeight = size_t{1} << 20;
// Clients refuse messages beyond 4 MiB by default.
constexpr size_t kFragmentBytes = size_t{3} << 20;
// A reader that takes nothing is dropped, since it keeps old data on the disk: after the first of
// these if others lack the memory that it has, else after the second.
constexpr std::chrono::seconds kShortStall(3);
constexpr std::chrono::minutes kLongStall(5);

struct Method {
  const Route& route;
  const MethodDescriptor& descriptor;
  std::string name{descriptor.name()};
  std::string path = fmt::format("/{}/{}", descriptor.service()->full_name(), name);
  v1::Role role = descriptor.options().GetExtension(v1::role);
};

grpc::ByteBuffer BufferOf(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owned->data(), owned->size(), [](void* each) { delete static_cast<std::string*>(each); },
      owned);
  return {&slice, 1};
}

// Clients refuse metadata beyond 8 KiB, where a message may take three times its size.
grpc::Status WithDetails(const grpc::Status& status, v1::ErrorStatus details) {
  if (details.details().empty()) return status;
  details.set_code(status.error_code());
  details.set_message(status.error_message());
  if (3 * details.message().size() + details.ByteSizeLong() * 4 / 3 > 7500) return status;
  return {status.error_code(), status.error_message(), details.SerializeAsString()};
}

// To gRPC every call is a stream of bytes each way, which on the wire is the same. So a request is
// read only once the call is admitted, and is parsed on a thread of its lane.
class OpenCall final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>,
                       public Call,
                       public std::enable_shared_from_this<OpenCall> {
 public:
  OpenCall(Admission& admission, const Method& method, grpc::CallbackServerContext& context)
      : admission_(admission), method_(method), context_(context), peer_(context.peer()) {
    const auto found = context.client_metadata().find("authorization");
    if (found != context.client_metadata().end())
      authorization_.assign(found->second.data(), found->second.size());
  }

  void Start() {
    self_ = shared_from_this();
    if (const absl::Status admitted = Admit(); !admitted.ok()) return End(admitted);
    if (method_.descriptor.client_streaming()) return StartRead(&in_);
    in_intake_ = true;
    admission_.intake().Enter(line(), [this] { StartRead(&in_); });
  }

  const Bearer& bearer() const override { return bearer_; }
  Universe& universe() override { return admission_.universe(); }
  Timers& timers() override { return admission_.timers(); }
  bool cancelled() const override { return context_.IsCancelled(); }
  void Keep(size_t bytes) override { kept_ = bytes; }
  void FreeRequest() override {
    request_.reset();
    request_bytes_ = 0;
  }
  void Explain(const Message& detail) override { details_.add_details()->PackFrom(detail); }
  std::function<void()> waker() override {
    return [this] { Wake(); };
  }

 private:
  Intake::Line line() const { return {bearer_.client.connection, method_.route.lane}; }

  absl::Status Admit() {
    WK_ASSIGN_OR_RETURN(bearer_, admission_.Identify(authorization_, peer_));
    const bool has_role = method_.role != v1::ROLE_UNSPECIFIED;
    WK_RETURN_IF_ERROR(
        bearer_.Needs(has_role ? static_cast<Role>(method_.role) : Role::kAdmin, method_.name));
    if (method_.descriptor.server_streaming() &&
        !stream_.emplace(admission_.streams(lane_), bearer_.client).Resize(1)) {
      return Exhausted("the limit of {} open streams, or this client's share of it, is reached",
                       admission_.options().max_streams);
    }
    memory_.emplace(admission_.memory(lane_), bearer_.client);
    return Hold(0);
  }

  // Counts these bytes, with what the handler and the request take. A little needs no more room.
  absl::Status Hold(size_t bytes) {
    const size_t kept = kept_ + request_bytes_;
    // What may last for ever has to fit in the share.
    const bool passes = bytes > (method_.descriptor.client_streaming() ? kept : 0);
    if (memory_->Resize(std::max(kCallBytes, bytes + kept), passes)) return absl::OkStatus();
    return NoMemory();
  }

  // The handler keeps further requests until its next step.
  absl::Status HoldUnanswered(size_t bytes) {
    const MutexLock lock(mutex_);
    if (!unanswered_) unanswered_.emplace(admission_.memory(lane_), bearer_.client);
    return unanswered_->Resize(unanswered_->amount() + 2 * bytes) ? absl::OkStatus() : NoMemory();
  }

  absl::Status NoMemory() const {
    return Exhausted("the limit of {} MiB for calls, or this client's share of it, is reached",
                     admission_.options().max_call_bytes >> 20);
  }

  void LeaveIntake() {
    if (std::exchange(in_intake_, false)) admission_.intake().Leave(line());
  }

  void OnReadDone(bool ok) override {
    if (has_first_) {
      // A caller that has no more to say keeps its last request.
      if (ok) Schedule(&OpenCall::ReceiveMore, in_.Length() > kLargeRequestBytes);
      return;
    }
    has_first_ = true;
    absl::Status held = ok ? CheckRequestSize(in_) : absl::CancelledError("no request came");
    if (held.ok()) held = Hold(in_.Length());
    if (!held.ok()) return End(held);
    heavy_ = in_.Length() > kLargeRequestBytes;
    if (!heavy_) LeaveIntake();
    Schedule(&OpenCall::Run, heavy_);
  }

  void OnWriteDone(bool ok) override {
    stall_.reset();
    out_.Clear();
    if (last_ && rest_.empty()) return;  // it went with the status
    ok ? Schedule(&OpenCall::Run, false) : End(absl::CancelledError());
  }

  void OnCancel() override { Wake(); }

  void OnDone() override {
    stall_.reset();
    const std::shared_ptr<OpenCall> self = std::move(self_);
  }

  void Wake() {
    const MutexLock lock(mutex_);
    woken_ = true;
    if (!std::exchange(busy_, true)) Schedule(&OpenCall::Run, false);
  }

  void Schedule(void (OpenCall::*step)(), bool heavy) {
    admission_.workers().Run(lane_, bearer_.client, heavy,
                             [self = shared_from_this(), step] { ((*self).*step)(); });
  }

  void NoteEnd(const absl::Status& status) {
    admission_.NoteEnd(method_.name, peer_, bearer_.client.token, status);
    if (!method_.descriptor.server_streaming() && lane_ != Lane::kHeartbeat)
      admission_.metrics().TimeCall(method_.name,
                                    Seconds(std::chrono::steady_clock::now() - start_));
    const MutexLock lock(reading_);
    ended_ = true;
  }

  void End(const absl::Status& status) {
    memory_.reset();
    LeaveIntake();
    NoteEnd(status);
    Finish(WithDetails(ToWire(status), std::move(details_)));
  }

  void ReadMore() {
    const MutexLock lock(reading_);
    if (!ended_) StartRead(&in_);
  }

  absl::Status PassToHandler() {
    WK_RETURN_IF_ERROR(CheckRequestSize(in_));
    Workspace::Use use(admission_.workspace());
    const std::unique_ptr<Message> request(method_.route.request->New());
    WK_ASSIGN_OR_RETURN(const size_t weight, WeighRequest(in_, *request->GetDescriptor()));
    use.Keep(weight);
    WK_RETURN_IF_ERROR(HoldUnanswered(in_.Length()));
    WK_RETURN_IF_ERROR(ParseRequest(in_, *request));
    handler_->Receive(*request);
    return absl::OkStatus();
  }

  // It does not wait for the steps, so a caller that does not read can still move.
  void ReceiveMore() {
    const absl::Status passed = PassToHandler();
    if (passed.ok()) return ReadMore();  // only now, or the next request could overtake this one
    {
      const MutexLock lock(mutex_);
      receive_error_ = passed;
    }
    Wake();
  }

  // Returns false if the call has to go to other threads first.
  absl::StatusOr<bool> Begin(Workspace::Use& use) {
    if (request_) {
      use.Keep(weight_);
    } else {
      WK_ASSIGN_OR_RETURN(weight_, WeighRequest(in_, *method_.route.request->GetDescriptor()));
      if (weight_ > kHeavyWeight && !std::exchange(heavy_, true)) return false;
      use.Keep(weight_);
      request_.reset(method_.route.request->New());
      WK_RETURN_IF_ERROR(ParseRequest(in_, *request_));
      WK_RETURN_IF_ERROR(Authorize(bearer_, universe(), *request_));
      if (method_.descriptor.server_streaming()) request_bytes_ = weight_ / 2;
      const Lane lane = method_.route.lane_of ? method_.route.lane_of(*request_) : lane_;
      if (lane != lane_) {
        lane_ = lane;
        WK_RETURN_IF_ERROR(Hold(weight_ / 2));
        return false;
      }
    }
    handler_ = method_.route.start(*this, *request_);
    if (method_.descriptor.client_streaming()) {
      FreeRequest();
      ReadMore();
    }
    return true;
  }

  // The token may have been revoked since the last step, or another node may lead.
  absl::Status Check() {
    if (cancelled()) return absl::CancelledError();
    {
      const MutexLock lock(mutex_);
      woken_ = false;
      unanswered_.reset();
      WK_RETURN_IF_ERROR(receive_error_);
    }
    return admission_.Identify(authorization_, peer_).status();
  }

  enum class Next : uint8_t { kSend, kWait, kMove };

  absl::StatusOr<Next> Work() {
    Workspace::Use use(admission_.workspace());
    WK_RETURN_IF_ERROR(Check());
    if (!handler_) {
      WK_ASSIGN_OR_RETURN(const bool begun, Begin(use));
      if (!begun) return Next::kMove;
    }
    const std::unique_ptr<Message> response(method_.route.response->New());
    const absl::StatusOr<Progress> progress = handler_->Answer(*response);
    last_ = progress.value_or(Progress::kSendAndFinish) == Progress::kSendAndFinish;
    if (last_ && !method_.descriptor.client_streaming()) {
      handler_.reset();
      FreeRequest();
      kept_ = 0;
    }
    // Its reads may have failed for that reason.
    WK_RETURN_IF_ERROR(admission_.options().leads());
    WK_RETURN_IF_ERROR(progress.status());
    if (*progress == Progress::kWait) {
      if (admission_.stopping().stop_requested()) return Unavailable("the service is stopping");
      WK_RETURN_IF_ERROR(Hold(0));
      return Next::kWait;
    }
    const size_t size = response->ByteSizeLong();
    WK_RETURN_IF_ERROR(Hold(size));
    use.Need(2 * size);
    if (size > kFragmentBytes && method_.descriptor.server_streaming()) {
      rest_ = large_ = response->SerializeAsString();
    } else {
      out_ = BufferOf(response->SerializeAsString());
    }
    return Next::kSend;
  }

  void Run() {
    if (!rest_.empty()) return Send();
    const absl::StatusOr<Next> next = Work();
    if (!next.ok()) return End(next.status());
    if (*next == Next::kMove) return Schedule(&OpenCall::Run, heavy_);
    LeaveIntake();
    if (*next == Next::kSend) return Send();
    const MutexLock lock(mutex_);
    busy_ = woken_;
    if (busy_) Schedule(&OpenCall::Run, false);
  }

  void NextFragment() {
    const std::unique_ptr<Message> response(method_.route.response->New());
    auto& fragment = static_cast<v1::Fragment&>(*response->GetReflection()->MutableMessage(
        response.get(), response->GetDescriptor()->FindFieldByName("fragment")));
    fragment.set_data(std::string(rest_.substr(0, kFragmentBytes)));
    rest_.remove_prefix(fragment.data().size());
    fragment.set_last(rest_.empty());
    if (rest_.empty()) std::string().swap(large_);
    out_ = BufferOf(response->SerializeAsString());
  }

  void Send() {
    if (!rest_.empty()) NextFragment();
    const Shares& memory = admission_.memory(method_.route.lane);
    stall_ = timers().Every(kShortStall, [this, &memory, seen = memory.starvings(),
                                          left = kLongStall / kShortStall]() mutable {
      if (--left == 0 || memory.crowded() || memory.starvings() != seen) context_.TryCancel();
    });
    if (!last_ || !rest_.empty()) return StartWrite(&out_);
    NoteEnd(absl::OkStatus());
    StartWriteAndFinish(&out_, {}, grpc::Status::OK);
  }

  Admission& admission_;
  const Method& method_;
  grpc::CallbackServerContext& context_;
  const std::string peer_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string authorization_;
  Bearer bearer_;
  std::shared_ptr<OpenCall> self_;  // until gRPC is done with it

  Mutex mutex_;
  // A request or a step is to come, a message is being sent, or the call is over.
  bool busy_ ABSL_GUARDED_BY(mutex_) = true;
  bool woken_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status receive_error_ ABSL_GUARDED_BY(mutex_);
  std::optional<Shares::Part> unanswered_ ABSL_GUARDED_BY(mutex_);

  Mutex reading_;  // no read may start after the end
  bool ended_ ABSL_GUARDED_BY(reading_) = false;

  Lane lane_ = method_.route.lane;
  bool has_first_ = false;
  bool heavy_ = false;
  bool in_intake_ = false;
  bool last_ = false;
  std::optional<Shares::Part> stream_;
  std::optional<Shares::Part> memory_;
  size_t weight_ = 0;
  size_t request_bytes_ = 0;
  size_t kept_ = 0;

  grpc::ByteBuffer in_;
  grpc::ByteBuffer out_;
  std::string large_;      // a response that goes in fragments
  std::string_view rest_;  // of that
  std::shared_ptr<void> stall_;
  std::unique_ptr<Message> request_;
  std::unique_ptr<Handler> handler_;
  v1::ErrorStatus details_;
  std::stop_callback<std::function<void()>> on_stopping_{admission_.stopping().get_token(),
                                                         waker()};
};

// Does for its methods what protoc's code for a service does for raw ones.
class RoutedService final : public grpc::Service {
 public:
  void Add(Admission& admission, const Route& route, const MethodDescriptor& descriptor) {
    using Bytes = grpc::ByteBuffer;
    const Method& method = methods_.emplace_back(Method{route, descriptor});
    AddMethod(new grpc::internal::RpcServiceMethod(
        method.path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodRawCallback(static_cast<int>(methods_.size()) - 1,
                          new grpc::internal::CallbackBidiHandler<Bytes, Bytes>(
                              [&admission, &method](grpc::CallbackServerContext* context) {
                                const auto call =
                                    std::make_shared<OpenCall>(admission, method, *context);
                                call->Start();
                                return call.get();
                              }));
  }

 private:
  std::deque<Method> methods_;
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> NewServices(Admission& admission,
                                                        const Routes& routes) {
  std::map<const google::protobuf::ServiceDescriptor*, RoutedService*> by_descriptor;
  std::vector<std::unique_ptr<grpc::Service>> services;
  for (const Route& route : routes.all()) {
    const google::protobuf::Descriptor* request = route.request->GetDescriptor();
    for (int i = 0; i < request->file()->service_count(); ++i) {
      const auto* descriptor = request->file()->service(i);
      for (int k = 0; k < descriptor->method_count(); ++k) {
        if (descriptor->method(k)->input_type() != request) continue;
        RoutedService*& service = by_descriptor[descriptor];
        if (service == nullptr) services.emplace_back(service = new RoutedService);
        service->Add(admission, route, *descriptor->method(k));
      }
    }
  }
  return services;
}

}  // namespace worldkeep
