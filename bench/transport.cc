#include "bench/transport.h"

#include <grpcpp/grpcpp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <thread>

#include "bench/benchmarks.h"
#include "client/rpc_client.h"
#include "worldkeep/proto/live.grpc.pb.h"
#include "worldkeep/proto/worldkeep.grpc.pb.h"

namespace worldkeep::bench {
namespace {

constexpr size_t kWriteBytes = size_t{256} << 10;

struct Socket {
  int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

  ~Socket() { close(descriptor); }
};

std::shared_ptr<grpc::Channel> PlainChannel(const std::string& service) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(service, grpc::InsecureChannelCredentials(), arguments);
}

v1::Encoding EncodingNamed(const std::string& name) {
  v1::Encoding encoding = v1::ENCODING_UNSPECIFIED;
  v1::Encoding_Parse("ENCODING_" + name, &encoding);
  return encoding;
}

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

absl::StatusOr<size_t> LoadWithStubs(const std::string& service,
                                     const std::vector<Address>& addresses,
                                     const std::string& encoding) {
  v1::Objects::Stub stub(PlainChannel(service));
  v1::LoadRequest request;
  request.set_encoding(EncodingNamed(encoding));
  ToWire(addresses, *request.mutable_addresses());
  size_t count = 0;
  size_t bytes = 0;
  grpc::ClientContext context;
  const auto reader = stub.Load(&context, request);
  while (const auto response = ReadWhole<v1::LoadResponse>(*reader).value_or(std::nullopt)) {
    count += std::ranges::count_if(response->objects(), &v1::LoadedObject::has_content);
    bytes += response->ByteSizeLong();
  }
  reader->Finish();
  if (count != addresses.size())
    return Unavailable("{} gave {} of {} columns", encoding, count, addresses.size());
  return bytes;
}

absl::StatusOr<size_t> WatchWithStubs(const std::string& service, const Address& column,
                                      const std::string& encoding,
                                      const std::function<absl::StatusOr<Revision>()>& change) {
  v1::Streams::Stub stub(PlainChannel(service));
  grpc::ClientContext context;
  const auto stream = stub.WatchViews(&context);
  v1::WatchViewsRequest request;
  request.set_encoding(EncodingNamed(encoding));
  request.set_world(column.owner);
  request.set_cells(true);
  ToWire(column.column, *request.add_views()->mutable_centre());
  stream->Write(request);
  const auto bytes_until = [&](uint64_t revision) -> absl::StatusOr<size_t> {
    size_t bytes = 0;
    for (v1::WatchViewsResponse response; stream->Read(&response);) {
      bytes += response.ByteSizeLong();
      if (response.has_mark() && response.mark().revision().number() >= revision) return bytes;
    }
    return Unavailable("the stream in {} has ended", encoding);
  };
  WK_RETURN_IF_ERROR(bytes_until(0).status());
  WK_ASSIGN_OR_RETURN(const Revision revision, change());
  absl::StatusOr<size_t> bytes = bytes_until(revision.number);
  context.TryCancel();
  stream->Finish();
  return bytes;
}

}  // namespace worldkeep::bench
