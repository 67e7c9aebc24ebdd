#include "bench/transport.h"

#include <grpcpp/grpcpp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <thread>

#include "bench/benchmarks.h"
#include "client/rpc_client.h"
#include "worldkeep/proto/worldkeep.grpc.pb.h"

namespace worldkeep::bench {
namespace {

constexpr size_t kWriteBytes = size_t{256} << 10;

struct Socket {
  int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

  ~Socket() { close(descriptor); }
};

}  // namespace

absl::Status SendOverTcp(std::string_view bytes, int times) {
  const Socket listener;
  const Socket receiver;
  sockaddr_in place{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  auto* address = reinterpret_cast<sockaddr*>(&place);
  socklen_t size = sizeof(place);
  if (bind(listener.descriptor, address, size) != 0 || listen(listener.descriptor, 1) != 0 ||
      getsockname(listener.descriptor, address, &size) != 0 ||
      connect(receiver.descriptor, address, size) != 0)
    return Unavailable("cannot connect over loopback");
  const Socket sender{accept(listener.descriptor, nullptr, nullptr)};
  std::string buffer(kWriteBytes, '\0');
  size_t received = 0;
  const std::jthread sending([&] {
    for (int i = 0; i < times; ++i) {
      for (size_t at = 0; at < bytes.size(); at += kWriteBytes)
        send(sender.descriptor, bytes.data() + at, std::min(kWriteBytes, bytes.size() - at),
             MSG_NOSIGNAL);
    }
    shutdown(sender.descriptor, SHUT_WR);
  });
  for (ssize_t count = 0; (count = read(receiver.descriptor, buffer.data(), buffer.size())) > 0;)
    received += count;
  if (received != bytes.size() * times)
    return Unavailable("loopback did not carry all of the bytes");
  return absl::OkStatus();
}

absl::StatusOr<double> LoadWithStubs(const std::string& service,
                                     const std::vector<Address>& addresses,
                                     const std::string& encoding) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  v1::Objects::Stub stub(
      grpc::CreateCustomChannel(service, grpc::InsecureChannelCredentials(), arguments));
  v1::LoadRequest request;
  request.set_encoding(encoding == "PLAIN" ? v1::ENCODING_PLAIN : v1::ENCODING_HYTALE);
  ToWire(addresses, *request.mutable_addresses());
  size_t count = 0;
  const double time = Milliseconds([&] {
    grpc::ClientContext context;
    const auto reader = stub.Load(&context, request);
    while (const auto response = ReadWhole<v1::LoadResponse>(*reader).value_or(std::nullopt))
      count += std::ranges::count_if(response->objects(), &v1::LoadedObject::has_content);
    reader->Finish();
  });
  if (count != addresses.size())
    return Unavailable("{} gave {} of {} columns", encoding, count, addresses.size());
  return time;
}

}  // namespace worldkeep::bench
