#include "worldkeep/service/internal/listening.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/proto/internal/wire.h"

namespace worldkeep {
namespace {

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const ServerOptions& options) {
  if (options.private_key.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({options.private_key, options.certificate_chain});
  return grpc::SslServerCredentials(tls);
}

}  // namespace

std::string WithPort(const std::string& address, int port) {
  return fmt::format("{}:{}", address.substr(0, address.rfind(':')), port);
}

absl::StatusOr<std::unique_ptr<grpc::Server>> Listen(
    const ServerOptions& options, const std::function<void(grpc::ServerBuilder&)>& prepare,
    std::string& address) {
  constexpr int kLeastPingMillis = 1000;
  PrepareGrpc();
  const std::optional<std::string>& listen = options.listen;
  if (listen) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  }
  grpc::ServerBuilder builder;
  int port = 0;
  if (listen) builder.AddListeningPort(*listen, CredentialsOf(options), &port);
  if (options.side_door)
    builder.AddListeningPort(options.side_door->address, grpc::InsecureServerCredentials());
  // gRPC has a request in its buffers before the gate sees it.
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(options.max_call_bytes + 2 * size_t{kMaxRequestBytes})
                               .SetMaxThreads(64));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // else two services share one port
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastPingMillis);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  prepare(builder);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return Refused("cannot listen on {}: it is in use, or not an address of this machine{}",
                   listen.value_or(""),
                   options.private_key.empty()
                       ? ""
                       : ", or the certificate and the key are not a pair in PEM");
  }
  if (listen) address = WithPort(*listen, port);
  return server;
}

}  // namespace worldkeep
