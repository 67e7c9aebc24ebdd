// A client that behaves as badly as it can in one way, for the benchmark `neighbours` and for
// `worldkeep-stress`. It prints a line once it is ready. Told to stop, it prints how many of its
// calls were served and how many refused. What it writes goes into worlds whose names begin with
// "pests".
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <netdb.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <iostream>
#include <optional>
#include <random>
#include <thread>

#include "worldkeep/proto/worldkeep.pb.h"
#include "worldkeep/proto/worlds.pb.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;
using Channel = std::shared_ptr<grpc::Channel>;

constexpr const char* kOwnWorld = "pests";
constexpr const char* kLoad = "/worldkeep.v1.Objects/Load";

std::atomic<int> served = 0;
std::atomic<int> refused = 0;

// Answers stay bytes, so that this program leaves the processor to the service.
class RawCall {
 public:
  RawCall(const Channel& channel, const char* method, const std::string& request)
      : stream_(grpc::GenericStub(channel).PrepareCall(&context_, method, &queue_)) {
    const grpc::Slice slice(request.data(), request.size(), grpc::Slice::STATIC_SLICE);
    stream_->StartCall(this);
    if (!Await()) return;
    stream_->WriteLast(grpc::ByteBuffer(&slice, 1), {}, this);
    Await();
  }

  // Returns the last answer.
  grpc::ByteBuffer Finish() {
    grpc::ByteBuffer last;
    for (grpc::ByteBuffer next; stream_->Read(&next, this), Await();) last.Swap(&next);
    grpc::Status status;
    stream_->Finish(&status, this);
    Await();
    ++(status.ok() ? served : refused);
    if (status.error_code() == grpc::UNAVAILABLE) std::this_thread::sleep_for(50ms);
    return last;
  }

 private:
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    return queue_.Next(&tag, &ok) && ok;
  }

  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
};

class Pest {
 public:
  Pest(std::string address, std::string world)
      : address_(std::move(address)), world_(std::move(world)) {}

  // Opens loads and reads none.
  void StallReaders() {
    Flood(4, 1, [request = AreaLoad(v1::ENCODING_PLAIN)](const Channel& channel, int) {
      std::deque<RawCall> calls;
      while (calls.size() < 1000) calls.emplace_back(channel, kLoad, request);
      served += static_cast<int>(calls.size());
      std::this_thread::sleep_for(1h);
    });
  }

  void LoadPlain() { LoadAgain(AreaLoad(v1::ENCODING_PLAIN)); }
  void LoadPacked() { LoadAgain(AreaLoad(v1::ENCODING_PACKED)); }

  // One column of a few kilobytes that comes to 250 MiB.
  void LoadTall() {
    Commit(Dial(), 0, Pillar("Rock_Ice", 660));
    v1::LoadRequest request;
    request.set_encoding(v1::ENCODING_PLAIN);
    request.add_addresses()->mutable_column()->set_world(kOwnWorld);
    LoadAgain(request.SerializeAsString());
  }

  // In turn the most cells, and the most sections, that an edit can have.
  void Edit() {
    const std::array edits = {Cells("Rock_Ice"), Pillar("Rock_Ice", 1500), Cells("Rock_Gold"),
                              Pillar("Rock_Gold", 1500)};
    Flood(2, 4, [edits](const Channel& channel, int thread) {
      for (int i = thread % 2; i < 4; i += 2) Commit(channel, 2 * thread, edits.at(i));
    });
  }

  // Small requests that take long: each fills the sections of a column anew.
  void Fill() {
    Flood(2, 32, [](const Channel& channel, int thread) {
      for (const char* block : {"Rock_Ice", "Rock_Gold"}) {
        v1::Write write;
        for (int y = 0; y < 10; ++y) {
          v1::Section& section = *write.mutable_put()->mutable_column()->add_sections();
          section.set_y(y);
          section.mutable_blocks()->add_palette(block);
        }
        Commit(channel, 2 * thread, write.SerializeAsString());
      }
    });
  }

  // Files that do not shrink, as large as a commit takes.
  void Upload() {
    std::array<std::string, 2> files;
    std::mt19937 random(1);
    for (std::string& each : files) {
      v1::Write write;
      std::string& file = *write.mutable_put()->mutable_file();
      while (file.size() < size_t{30} << 20) file += static_cast<char>(random());
      each = write.SerializeAsString();
    }
    Flood(2, 2, [files](const Channel& channel, int thread) {
      for (const std::string& each : files) Commit(channel, thread, each, true);
    });
  }

  void CheckFiles() {
    Flood(2, 32, [](const Channel& channel, int) {
      RawCall(channel, "/worldkeep.v1.Upkeep/CheckFiles", "").Finish();
    });
  }

  // More than the service keeps. Each begins HTTP/2, and is made anew if it is closed.
  void Idle() {
    std::thread([this] {
      constexpr std::string_view kPreface("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0", 33);
      rlimit files{};
      getrlimit(RLIMIT_NOFILE, &files);
      files.rlim_cur = files.rlim_max;
      setrlimit(RLIMIT_NOFILE, &files);
      const size_t colon = address_.rfind(':');
      addrinfo* to = nullptr;
      if (getaddrinfo(address_.substr(0, colon).c_str(), &address_[colon + 1], nullptr, &to) != 0)
        return;
      std::vector<pollfd> sockets(5000, {-1, POLLRDHUP, POLLRDHUP});
      while (true) {
        for (pollfd& each : sockets) {
          if (each.revents == 0) continue;
          close(std::exchange(each.fd, socket(to->ai_family, SOCK_STREAM, 0)));
          const bool made = connect(each.fd, to->ai_addr, to->ai_addrlen) == 0 &&
                            send(each.fd, kPreface.data(), kPreface.size(), MSG_NOSIGNAL) > 0;
          ++(made ? served : refused);
        }
        std::this_thread::sleep_for(1s);
        poll(sockets.data(), sockets.size(), 0);
      }
    }).detach();
  }

 private:
  Channel Dial() const {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    return grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
  }

  // Does that again and again, on so many threads for each connection.
  template <class Work>
  void Flood(int connections, int threads, Work work) const {
    const auto shared = std::make_shared<const Work>(std::move(work));
    for (int i = 0; i < connections; ++i) {
      const Channel channel = Dial();
      for (int k = 0; k < threads; ++k) {
        std::thread([shared, channel, number = i * threads + k] {
          while (true) (*shared)(channel, number);
        }).detach();
      }
    }
  }

  void LoadAgain(const std::string& request) const {
    Flood(2, 8,
          [request](const Channel& channel, int) { RawCall(channel, kLoad, request).Finish(); });
  }

  std::string AreaLoad(v1::Encoding encoding) const {
    v1::LoadRequest request;
    request.set_encoding(encoding);
    request.mutable_area()->set_world(world_);
    request.mutable_area()->mutable_area()->mutable_max()->set_x(128);
    request.mutable_area()->mutable_area()->mutable_max()->set_z(16);
    return request.SerializeAsString();
  }

  static std::string Cells(const char* block) {
    v1::Write write;
    for (int i = 0; i < 40 * 32 * 32 * 32; ++i) {
      auto& cell = *write.mutable_edit()->add_cells();
      cell.set_x(i % 32);
      cell.set_z(i / 32 % 32);
      cell.set_y(i / 1024);
      cell.set_block(block);
    }
    return write.SerializeAsString();
  }

  static std::string Pillar(const char* block, int sections) {
    v1::Write write;
    for (int y = 0; y < sections; ++y) {
      auto& cell = *write.mutable_edit()->add_cells();
      cell.set_y(32 * (y - sections / 2));
      cell.set_block(block);
      cell.set_rotation(1);
      cell.mutable_fluid()->set_name("Water");
      cell.mutable_fluid()->set_level(1);
    }
    return write.SerializeAsString();
  }

  // Over whatever is there. `change` is a Write without an address. Its cells are those of the
  // column at 0,0, so each number has a world of its own.
  static void Commit(const Channel& channel, int number, const std::string& change,
                     bool to_resource = false) {
    v1::CreateWorldRequest world;
    world.mutable_world()->set_name(kOwnWorld + (number == 0 ? "" : std::to_string(number)));
    v1::Write head;
    if (to_resource) {
      head.mutable_address()->mutable_world_resource()->set_world(world.world().name());
      head.mutable_address()->mutable_world_resource()->set_name("file");
    } else {
      head.mutable_address()->mutable_column()->set_world(world.world().name());
    }
    const auto send = [&](const std::string& rest) {
      const std::string start = head.SerializeAsString();
      std::array<uint8_t, 6> field{v1::CommitRequest::kWritesFieldNumber << 3 | 2};
      uint8_t* end = google::protobuf::io::CodedOutputStream::WriteVarint32ToArray(
          start.size() + rest.size(), field.data() + 1);
      const std::string request = std::string(field.data(), end) + start + rest;
      grpc::ByteBuffer answer = RawCall(channel, "/worldkeep.v1.Objects/Commit", request).Finish();
      v1::CommitResponse response;
      return grpc::SerializationTraits<v1::CommitResponse>::Deserialize(&answer, &response).ok()
                 ? std::optional(response.revision())
                 : std::nullopt;
    };
    thread_local v1::Revision read;
    if (read.number() == 0) {
      RawCall(channel, "/worldkeep.v1.Worlds/CreateWorld", world.SerializeAsString()).Finish();
      v1::Write empty;
      empty.mutable_put()->mutable_column();
      if (!to_resource) read = send(empty.SerializeAsString()).value_or(read);
      served -= to_resource ? 1 : 2;
    }
    *head.mutable_read() = read;
    read = send(change).value_or(read);
  }

  std::string address_;
  std::string world_;
};

}  // namespace
}  // namespace worldkeep

int main(int argc, char** argv) {
  using worldkeep::Pest;
  const std::map<std::string, void (Pest::*)()> kinds = {{"stalled_readers", &Pest::StallReaders},
                                                         {"plain_loads", &Pest::LoadPlain},
                                                         {"packed_loads", &Pest::LoadPacked},
                                                         {"tall_loads", &Pest::LoadTall},
                                                         {"edits", &Pest::Edit},
                                                         {"fills", &Pest::Fill},
                                                         {"uploads", &Pest::Upload},
                                                         {"file_checks", &Pest::CheckFiles},
                                                         {"idle_connections", &Pest::Idle}};
  if (argc != 4 || !kinds.contains(argv[1])) {
    std::cerr << "Usage: worldkeep-pest KIND HOST:PORT WORLD_TO_LOAD\n";
    return 2;
  }
  // It stands for a client on another machine, whose own work would not take these cores.
  setpriority(PRIO_PROCESS, 0, 19);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  Pest pest(argv[2], argv[3]);
  (pest.*kinds.at(argv[1]))();
  std::cout << "ready" << std::endl;
  sigwaitinfo(&signals, nullptr);
  std::cout << worldkeep::served << ' ' << worldkeep::refused << std::endl;
  std::_Exit(0);
}
