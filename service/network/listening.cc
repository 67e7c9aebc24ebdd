#include "service/network/listening.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <sys/resource.h>

#include "service/certificate.h"
#include "util/errors.h"
#include "util/host_port.h"
#include "wire/wire.h"

namespace worldkeep {
namespace {

// It leaves enough files for the engine.
size_t MostConnections() {
  constexpr rlim_t kMost = 4096;
  constexpr rlim_t kOtherFiles = 1280;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlim_t spare = files.rlim_cur - std::min(files.rlim_cur, kOtherFiles);
  return std::min(kMost, std::max(files.rlim_cur / 4, spare));
}

void Tune(grpc::ServerBuilder& builder, const ServerOptions& options) {
  constexpr int kLeastPingMillis = 500;  // half of what is documented, since pings can bunch
  constexpr int kHandshakeMillis = 10'000;
  constexpr int kUnreadBytes = 64 << 10;
  // gRPC has a request in its buffers until all of it has come.
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(options.max_call_bytes + 2 * size_t{kMaxRequestBytes})
                               .SetMaxThreads(64));
  // Left to tune itself, it takes megabytes of each request that has not been admitted.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kUnreadBytes);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, kHandshakeMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastPingMillis);
  // gRPC checks a size only once it has the whole message, and refuses with a code that is retried.
  builder.SetMaxReceiveMessageSize(-1);
}

}  // namespace

std::string WithPort(const std::string& address, int port) {
  return fmt::format("{}:{}", HostPort::Split(address).host, port);
}

absl::StatusOr<std::unique_ptr<Listening>> Listening::Start(
    const ServerOptions& options, const std::function<void(grpc::ServerBuilder&)>& prepare) {
  using GrpcAcceptor = grpc::experimental::ExternalConnectionAcceptor;
  PrepareGrpc();
  if (options.listen) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  }
  auto listening = std::make_unique<Listening>();
  grpc::ServerBuilder builder;
  std::vector<std::shared_ptr<GrpcAcceptor>> grpc_acceptors;
  const auto add = [&](const std::string& address, const Certificate* tls) -> absl::Status {
    WK_ASSIGN_OR_RETURN(listening->acceptors_.emplace_back(), Acceptor::Bind(address));
    grpc_acceptors.push_back(builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        tls == nullptr ? grpc::InsecureServerCredentials() : tls->NewCredentials()));
    return absl::OkStatus();
  };
  if (options.listen) {
    listening->certificate_ = options.certificate;
    WK_RETURN_IF_ERROR(add(*options.listen, options.certificate.get()));
    listening->address_ = WithPort(*options.listen, listening->acceptors_.front()->port());
  }
  if (options.admin_socket) WK_RETURN_IF_ERROR(add(options.admin_socket->address, nullptr));
  Tune(builder, options);
  prepare(builder);
  listening->server_ = builder.BuildAndStart();
  if (listening->server_ == nullptr)
    return FailedPrecondition(
        "gRPC does not start, or cannot use the certificate's chain or its kind of key");
  for (size_t i = 0; i < grpc_acceptors.size(); ++i) {
    const auto take = [grpc_acceptor = grpc_acceptors[i]](int listener, int socket) {
      GrpcAcceptor::NewConnectionParameters connection;
      connection.listener_fd = listener;
      connection.fd = socket;
      grpc_acceptor->HandleNewConnection(&connection);
    };
    const size_t most = MostConnections();
    listening->acceptors_[i]->Start(
        i == 0 && options.listen ? most : std::min<size_t>(most / 2, 64), take, options.log);
  }
  return listening;
}

void Listening::Stop(std::chrono::seconds grace) {
  acceptors_.clear();
  server_->Shutdown(gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                                 gpr_time_from_seconds(grace.count(), GPR_TIMESPAN)));
}

}  // namespace worldkeep
