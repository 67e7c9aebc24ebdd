#include "client/rpc_client.h"

#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr std::string_view kCertificateRejected = "the service's certificate is not accepted";

// gRPC tells the cause only in its text, which depends on the TLS library that it was built with.
const char* FaultOfCertificate(const std::string& message) {
  const auto has = [&message](const char* text) { return message.find(text) != std::string::npos; };
  if (has("is not in peer certificate") || has("Hostname Verification"))
    return "it is for another name";
  if (has("certificate verify failed") || has("CERTIFICATE_VERIFY_FAILED"))
    return "it has expired, is not valid yet, or is not signed by an authority that this client "
           "trusts";
  return nullptr;
}

}  // namespace

bool IsAboutCertificate(const absl::Status& status) {
  return absl::IsUnavailable(status) && MessageOf(status).starts_with(kCertificateRejected);
}

RpcClient::Attempt::Attempt(const RpcClient& client, const std::stop_token& stop,
                            std::optional<std::chrono::milliseconds> timeout)
    : nodes_(*client.nodes_), stop_(stop), on_stop_(stop, [this] { context_.TryCancel(); }) {
  if (timeout) context_.set_deadline(std::chrono::system_clock::now() + *timeout);
  if (!client.options_.token.empty())
    context_.AddMetadata("authorization", "Bearer " + client.options_.token);
}

absl::Status RpcClient::Attempt::StatusOf(const grpc::Status& status) const {
  if (status.ok()) return absl::OkStatus();
  if (stop_.stop_requested()) return absl::CancelledError("the call was cancelled");
  const grpc::StatusCode code = status.error_code();
  const bool broken = code == grpc::CANCELLED || code == grpc::UNKNOWN || code == grpc::INTERNAL;
  if (broken || code == grpc::UNAVAILABLE) {
    const auto& metadata = context_.GetServerTrailingMetadata();
    std::optional<std::string> leader;
    if (const auto found = metadata.find(kLeaderMetadata); found != metadata.end())
      leader.emplace(found->second.data(), found->second.size());
    nodes_.MoveOn(turn_, leader);
    // Worth retrying, since a running service can be given a new certificate. The prefix rules out
    // the service's own errors about MongoDB's certificate.
    const char* fault = FaultOfCertificate(status.error_message());
    if (fault != nullptr && status.error_message().starts_with("failed to connect"))
      return Unavailable("{}: {} ({})", kCertificateRejected, fault, status.error_message());
  }
  return broken ? Unavailable("the connection broke: {}", status.error_message())
                : FromWire(status);
}

absl::Status RpcClient::Retry(const std::stop_token& stop,
                              absl::FunctionRef<absl::Status(bool&)> attempt) const {
  const auto until = std::chrono::steady_clock::now() + options_.patience;
  for (int failures = 1;; ++failures) {
    bool safe = true;
    absl::Status status = attempt(safe);
    if (!absl::IsUnavailable(status) || !safe || std::chrono::steady_clock::now() >= until)
      return status;
    WaitOrStop(Backoff(std::min(failures, 5)), stop);
  }
}

}  // namespace worldkeep
