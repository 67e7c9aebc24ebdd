// Makes the calls of one client: with its token and deadline, and again where that is safe.
#pragma once

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/sync_stream.h>

#include <stop_token>

#include "absl/functional/function_ref.h"
#include "client/nodes.h"
#include "client/remote_options.h"
#include "util/errors.h"
#include "wire/wire.h"

namespace worldkeep {

// Whether an attempt failed because the service's certificate was not accepted.
bool IsAboutCertificate(const absl::Status& status);

// The next response of a stream, joined if it comes in fragments. None at the end.
template <class Response, class Reader>
absl::StatusOr<std::optional<Response>> ReadWhole(Reader& reader) {
  constexpr size_t kLargest = size_t{1} << 30;
  std::string fragments;
  for (Response response; reader.Read(&response);) {
    if (!response.has_fragment()) return response;
    fragments += response.fragment().data();
    if (fragments.size() > kLargest)
      return absl::InvalidArgumentError("the service sent too large a response");
    if (!response.fragment().last()) continue;
    if (response.ParseFromString(fragments)) return response;
    return absl::InvalidArgumentError("the service sent fragments that are not a response");
  }
  return std::nullopt;
}

class RpcClient {
 public:
  // One attempt at a call. A failure of the connection, in whatever form gRPC gives it, is
  // UNAVAILABLE, and sends later attempts to another node.
  class Attempt {
   public:
    Attempt(const RpcClient& client, const std::stop_token& stop,
            std::optional<std::chrono::milliseconds> timeout);

    grpc::ClientContext* context() { return &context_; }
    absl::Status StatusOf(const grpc::Status& status) const;

   private:
    Nodes& nodes_;
    std::shared_ptr<const void> hold_ = nodes_.Reconnect();
    uint64_t turn_ = nodes_.turn();
    grpc::ClientContext context_;
    std::stop_token stop_;
    std::stop_callback<std::function<void()>> on_stop_;
  };

  template <class Stub, class Request, class Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);
  template <class Stub, class Request, class Response>
  using StreamMethod = std::unique_ptr<grpc::ClientReader<Response>> (Stub::*)(grpc::ClientContext*,
                                                                               const Request&);

  // The deadline of a call that takes as long as the data is large.
  static constexpr std::chrono::milliseconds kLongCall = std::chrono::days(7);

  RpcClient(std::unique_ptr<Nodes> nodes, RemoteOptions options)
      : nodes_(std::move(nodes)), options_(std::move(options)) {}

  const Nodes& nodes() const { return *nodes_; }

  // Repeats `attempt` while the service does not answer, for as long as the patience lasts and
  // `safe` is true.
  absl::Status Retry(const std::stop_token& stop,
                     absl::FunctionRef<absl::Status(bool& safe)> attempt) const;

  template <class Stub, class Request, class Response>
  absl::StatusOr<Response> Once(Method<Stub, Request, Response> method, const Request& request,
                                const std::stop_token& stop = {},
                                std::optional<std::chrono::milliseconds> timeout = {}) {
    // gRPC would answer with a code that asks for another attempt.
    if (request.ByteSizeLong() > kMaxRequestBytes)
      return Invalid("the request is beyond the limit of {} MiB for a message",
                     kMaxRequestBytes >> 20);
    Attempt attempt(*this, stop, timeout.value_or(options_.timeout));
    Response response;
    WK_RETURN_IF_ERROR(
        attempt.StatusOf((stub<Stub>().*method)(attempt.context(), request, &response)));
    return response;
  }

  template <class Stub, class Request, class Response>
  absl::StatusOr<Response> Repeatable(Method<Stub, Request, Response> method,
                                      const Request& request, const std::stop_token& stop = {}) {
    absl::StatusOr<Response> response;
    WK_RETURN_IF_ERROR(
        Retry(stop, [&](bool&) { return (response = Once(method, request, stop)).status(); }));
    return response;
  }

  // Every page of a list, merged into one response.
  template <class Stub, class Request, class Response>
  absl::StatusOr<Response> AllPages(Method<Stub, Request, Response> method, Request request = {}) {
    Response all;
    do {
      WK_ASSIGN_OR_RETURN(const Response page, Repeatable(method, request));
      all.MergeFrom(page);
      request.set_page(page.next_page());
    } while (!request.page().empty());
    all.clear_next_page();
    return all;
  }

  template <class Stub>
  Stub& stub() {
    return nodes_->stub<Stub>();
  }

  // One attempt, which gives `take` each response until that fails or the stream ends.
  template <class Stub, class Request, class Response, class Take>
  absl::Status ReadAll(StreamMethod<Stub, Request, Response> method, const Request& request,
                       const std::stop_token& stop,
                       std::optional<std::chrono::milliseconds> timeout, Take take) {
    Attempt attempt(*this, stop, timeout);
    const auto reader = (stub<Stub>().*method)(attempt.context(), request);
    absl::Status status;
    while (status.ok()) {
      absl::StatusOr<std::optional<Response>> response = ReadWhole<Response>(*reader);
      if (response.ok() && !*response) return attempt.StatusOf(reader->Finish());
      status = response.ok() ? take(**std::move(response)) : response.status();
    }
    attempt.context()->TryCancel();
    for (Response rest; reader->Read(&rest);) continue;
    reader->Finish();
    return status;
  }

  // A call that streams objects. It is tried again only while none has come.
  template <class Stub, class Request>
  absl::StatusOr<Revision> ReadObjects(StreamMethod<Stub, Request, v1::LoadResponse> method,
                                       const Request& request, bool with_deadline,
                                       const std::stop_token& stop, const RecordStore::Sink& sink) {
    const auto timeout = with_deadline ? std::optional(options_.timeout) : std::nullopt;
    Revision revision;
    WK_RETURN_IF_ERROR(Retry(stop, [&](bool& safe) {
      return ReadAll(method, request, stop, timeout, [&](v1::LoadResponse in) -> absl::Status {
        safe = false;
        revision = FromWire(in.revision());
        for (v1::LoadedObject& each : *in.mutable_objects()) {
          if (stop.stop_requested()) return absl::CancelledError("the load was cancelled");
          WK_ASSIGN_OR_RETURN(StoredObject object, FromWire(std::move(each)));
          WK_RETURN_IF_ERROR(sink(std::move(object)));
        }
        return absl::OkStatus();
      });
    }));
    return revision;
  }

 private:
  std::unique_ptr<Nodes> nodes_;
  RemoteOptions options_;
};

template <class Response>
absl::StatusOr<Revision> RevisionOfChange(const absl::StatusOr<Response>& response) {
  if (response.ok()) return FromWire(response->revision());
  const absl::Status& status = response.status();
  if (!absl::IsUnavailable(status) && !absl::IsDeadlineExceeded(status)) return status;
  return Unavailable("the change may or may not have been made: {}", MessageOf(status));
}

}  // namespace worldkeep
