// What every call passes: the check of its token, and the caps. Threads may share it.
#pragma once

#include <atomic>
#include <chrono>
#include <stop_token>

#include "worldkeep/chunks/internal/token_info.h"
#include "worldkeep/service/internal/metrics.h"
#include "worldkeep/service/internal/timers.h"
#include "worldkeep/service/server.h"

namespace grpc {
class CallbackServerContext;
}
namespace google::protobuf {
class Descriptor;
}

namespace worldkeep {

class Gate {
  struct Method;

 public:
  // One call, for as long as it lasts. One thread at a time uses it.
  class Pass {
   public:
    // The call is known by the type of its request, and needs the role that its .proto names.
    Pass(Gate& gate, grpc::CallbackServerContext& context,
         const google::protobuf::Descriptor* request);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    // Whether the call may go on. A stream asks before each message.
    absl::Status Check() const;
    // For after its work, which may have met reads that failed for that reason.
    absl::Status CheckLead() const { return gate_.options_.leads(); }
    // Says how much memory it takes now. Fails if that is beyond the cap.
    absl::Status Charge(size_t bytes);
    void End(const absl::Status& status);

   private:
    Gate& gate_;
    grpc::CallbackServerContext& context_;
    const Method& method_;
    std::atomic<size_t>& pool_;
    std::string secret_;
    bool over_cap_ = false;
    size_t charged_ = 0;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  Gate(Universe& universe, ServerOptions options);

  Metrics& metrics() { return metrics_; }
  Timers& timers() { return timers_; }
  // Is requested when the service stops, for calls that would go on waiting.
  std::stop_source& stopping() { return stopping_; }

 private:
  static const Method& MethodOf(const google::protobuf::Descriptor* request);
  std::vector<Metrics::Reading> Read() const;
  void LogRefusal(const Document& event);

  Universe& universe_;
  const ServerOptions options_;
  std::atomic<size_t> streams_ = 0;
  // Each has half of the cap, so that readers cannot keep writers out.
  std::atomic<size_t> stream_bytes_ = 0;
  std::atomic<size_t> request_bytes_ = 0;
  std::atomic<int64_t> log_second_ = 0;
  std::atomic<int> logged_ = 0;  // in that second
  std::stop_source stopping_;
  Timers timers_;
  Metrics metrics_{[this] { return Read(); }};
};

}  // namespace worldkeep
