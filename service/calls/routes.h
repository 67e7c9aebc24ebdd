// What each call of the API does. A call is known by the type of its request.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "service/calls/authority.h"
#include "service/limits/lane.h"

namespace worldkeep {

class JobRunner;
class Timers;

// A call, as its handler sees it.
class Call {
 public:
  virtual ~Call() = default;

  virtual const Bearer& bearer() const = 0;
  virtual Universe& universe() = 0;
  virtual Timers& timers() = 0;
  virtual bool cancelled() const = 0;
  // Says what the handler keeps in memory between its steps.
  virtual void Keep(size_t bytes) = 0;
  // For a handler that has no more use for it.
  virtual void FreeRequest() = 0;
  // Goes into the details of the error with which the call is about to end.
  virtual void Explain(const google::protobuf::Message& detail) = 0;
  // Any thread may call the result. It has Step run again, now or after the message being sent.
  virtual std::function<void()> waker() = 0;
};

enum class Progress : uint8_t {
  kSend,
  kSendAndFinish,
  kWait,  // for a wake
};

// Answers a call in steps. The next runs only once gRPC has taken the last message, so a slow
// reader costs one message of memory and no thread.
class Handler {
 public:
  using Message = google::protobuf::Message;

  virtual ~Handler() = default;

  virtual absl::StatusOr<Progress> Answer(Message& response) = 0;
  // A further request of a stream of them. It may come during a step.
  virtual void Receive(const Message& /*request*/) {}
};

// Its constructor takes the call and the request, which both outlive it, unless the request is
// the first of a stream.
template <class In, class Out>
class HandlerOf : public Handler {
 public:
  using Request = In;
  using Response = Out;

  absl::StatusOr<Progress> Answer(Message& response) final {
    return Step(static_cast<Response&>(response));
  }

 protected:
  virtual absl::StatusOr<Progress> Step(Response& response) = 0;
};

struct Route {
  using Message = google::protobuf::Message;

  const Message* request;  // these two are empty ones of the right types
  const Message* response;
  Lane lane;
  std::function<std::unique_ptr<Handler>(Call&, const Message&)> start;
  std::function<Lane(const Message&)> lane_of{};  // if that depends on the request
};

class Routes {
 public:
  template <class Steps, class... More>
  Route& Add(Lane lane, More... more) {
    using Request = typename Steps::Request;
    return all_.emplace_back(
        Route{&Request::default_instance(), &Steps::Response::default_instance(), lane,
              [more...](Call& call, const Route::Message& request) {
                return std::make_unique<Steps>(call, static_cast<const Request&>(request), more...);
              }});
  }

  // A call of one step. `work` takes the call, the request and the response, and returns a Status.
  template <class Request, class Response>
  Route& Add(Lane lane, absl::Status (*work)(Call&, const Request&, Response&)) {
    return Add<OneStep<Request, Response>>(lane, work);
  }

  const std::vector<Route>& all() const { return all_; }

 private:
  template <class Request, class Response>
  class OneStep final : public HandlerOf<Request, Response> {
   public:
    using Work = absl::Status (*)(Call&, const Request&, Response&);

    OneStep(Call& call, const Request& request, Work work)
        : call_(call), request_(request), work_(work) {}

   private:
    absl::StatusOr<Progress> Step(Response& response) override {
      if (absl::Status status = work_(call_, request_, response); !status.ok()) return status;
      return Progress::kSendAndFinish;
    }

    Call& call_;
    const Request& request_;
    Work work_;
  };

  std::vector<Route> all_;
};

void AddObjectRoutes(Routes& routes);
void AddWorldRoutes(Routes& routes);
void AddLiveRoutes(Routes& routes);
void AddHistoryRoutes(Routes& routes);
void AddJobRoutes(Routes& routes, JobRunner& runner);
void AddAdminRoutes(Routes& routes);

}  // namespace worldkeep
