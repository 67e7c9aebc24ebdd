#include "service/standby.h"

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/grpcpp.h>

#include "service/network/listening.h"
#include "util/errors.h"
#include "util/mutex.h"
#include "wire/wire.h"

namespace worldkeep {

class Standby::Pointer final : public grpc::CallbackGenericService {
 public:
  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    struct Refusal final : grpc::ServerGenericBidiReactor {
      void OnDone() override { delete this; }
    };
    const MutexLock lock(mutex);
    context->AddTrailingMetadata(kLeaderMetadata, leader);
    auto* refusal = new Refusal;
    refusal->Finish(ToWire(leader.empty()
                               ? Unavailable("this node stands by, and no other serves now")
                               : Unavailable("this node stands by; the leader is {}", leader)));
    return refusal;
  }

  Mutex mutex;
  std::string leader ABSL_GUARDED_BY(mutex);
  std::unique_ptr<Listening> listening;
};

Standby::Standby() : pointer_(std::make_unique<Pointer>()) {}

Standby::~Standby() {
  if (pointer_->listening) pointer_->listening->Stop({});
}

absl::StatusOr<std::unique_ptr<Standby>> Standby::Start(const ServerOptions& options) {
  std::unique_ptr<Standby> standby(new Standby());
  Pointer& pointer = *standby->pointer_;
  const auto prepare = [&pointer](grpc::ServerBuilder& builder) {
    builder.RegisterCallbackGenericService(&pointer);
  };
  WK_ASSIGN_OR_RETURN(pointer.listening, Listening::Start(options, prepare));
  standby->address_ = pointer.listening->address();
  pointer.listening->server().GetHealthCheckService()->SetServingStatus(false);
  return standby;
}

void Standby::PointTo(const std::string& leader) {
  // gRPC aborts on metadata that is not printable ASCII.
  const bool fits =
      std::ranges::all_of(leader, [](char each) { return each > ' ' && each <= '~'; });
  const MutexLock lock(pointer_->mutex);
  pointer_->leader = fits ? leader : "";
}

}  // namespace worldkeep
