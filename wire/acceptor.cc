#include "wire/acceptor.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "util/errors.h"
#include "util/host_port.h"
#include "wire/wire.h"

namespace worldkeep {
namespace {

constexpr std::string_view kAbstractScheme = "unix-abstract:";
// Connections begin and end on the threads of gRPC that all calls need, so they come no faster.
constexpr std::chrono::microseconds kPace(300);

void SetOption(int socket, int level, int name, int value) {
  setsockopt(socket, level, name, &value, sizeof value);
}

// -1 with errno, if it fails.
int ListenOn(const sockaddr* address, socklen_t size) {
  const int listener = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (listener < 0) return -1;
  // Connections inherit these.
  SetOption(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  SetOption(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  SetOption(listener, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(listener, IPPROTO_TCP, TCP_USER_TIMEOUT, kKeepAliveMillis);
  if (bind(listener, address, size) == 0 && listen(listener, SOMAXCONN) == 0) return listener;
  const int cause = errno;
  close(listener);
  errno = cause;
  return -1;
}

// The port lies at the same place in IPv4 and IPv6 addresses.
in_port_t& PortOf(sockaddr* address) { return reinterpret_cast<sockaddr_in*>(address)->sin_port; }

// Tells a socket from a later one with its number.
ino_t InodeOf(int socket) {
  struct stat status {};
  return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

uint64_t BytesReceived(int socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

}  // namespace

// gRPC owns its socket, and closes it without notice.
struct Acceptor::Connection {
  int socket;
  ino_t inode;
  std::string host;
  uint64_t received = 0;

  void Shut() const {
    const int own = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (own < 0) return;
    if (InodeOf(own) == inode) shutdown(own, SHUT_RDWR);
    close(own);
  }
};

Acceptor::Acceptor() = default;

absl::StatusOr<std::unique_ptr<Acceptor>> Acceptor::Bind(const std::string& address) {
  std::unique_ptr<Acceptor> acceptor(new Acceptor());
  const auto failed = [&](const char* cause) {
    return FailedPrecondition("cannot listen on {}: {}", address, cause);
  };
  if (address.starts_with(kAbstractScheme)) {
    sockaddr_un local{AF_UNIX, {}};
    const size_t size =
        address.copy(local.sun_path + 1, sizeof local.sun_path - 1, kAbstractScheme.size());
    const int listener =
        ListenOn(reinterpret_cast<sockaddr*>(&local), offsetof(sockaddr_un, sun_path) + 1 + size);
    if (listener < 0) return failed(std::strerror(errno));
    acceptor->listeners_.push_back(listener);
    return acceptor;
  }
  auto [host, port] = HostPort::Split(address);
  std::erase_if(host, [](char each) { return each == '[' || each == ']'; });
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int code = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found);
  if (code != 0) return failed(gai_strerror(code));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> all(found, freeaddrinfo);
  std::vector<std::string> tried;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    const std::string_view bytes(reinterpret_cast<const char*>(each->ai_addr), each->ai_addrlen);
    if (std::ranges::count(tried, bytes) > 0) continue;
    tried.emplace_back(bytes);
    if (acceptor->port_ != 0) PortOf(each->ai_addr) = htons(acceptor->port_);
    const int listener = ListenOn(each->ai_addr, each->ai_addrlen);
    // A name may also have addresses that this machine lacks.
    if (listener < 0 && (errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT)) continue;
    if (listener < 0) return failed(errno == EADDRINUSE ? "it is in use" : std::strerror(errno));
    acceptor->listeners_.push_back(listener);
    socklen_t size = each->ai_addrlen;
    getsockname(listener, each->ai_addr, &size);
    acceptor->port_ = ntohs(PortOf(each->ai_addr));
  }
  if (acceptor->listeners_.empty()) return failed("it is not an address of this machine");
  return acceptor;
}

Acceptor::~Acceptor() {
  for (const int listener : listeners_) shutdown(listener, SHUT_RDWR);
  if (thread_.joinable()) thread_.join();
  for (const int listener : listeners_) close(listener);
}

void Acceptor::Start(size_t most, Take take, Log log) {
  thread_ = std::thread(&Acceptor::Run, this, most, std::move(take), std::move(log));
}

size_t Acceptor::MakeRoom(size_t most) {
  std::erase_if(connections_,
                [](const Connection& each) { return InodeOf(each.socket) != each.inode; });
  // Several at a time, so that this is not done for each that comes.
  const size_t kept = most - most / 8 - 1;
  if (connections_.size() <= kept) return 0;
  std::map<std::string, std::vector<Connection>> by_host;  // the first to go is the last
  for (Connection& each : connections_) each.received = BytesReceived(each.socket);
  std::ranges::stable_sort(connections_, {}, &Connection::received);
  const size_t surplus = connections_.size() - kept;
  for (; !connections_.empty(); connections_.pop_back())
    by_host[connections_.back().host].push_back(connections_.back());
  for (size_t i = 0; i < surplus; ++i) {
    auto& [host, crowd] =
        *std::ranges::max_element(by_host, {}, [](const auto& each) { return each.second.size(); });
    crowd.back().Shut();
    crowd.pop_back();
    std::this_thread::sleep_for(kPace);
  }
  for (const auto& [host, rest] : by_host)
    connections_.insert(connections_.end(), rest.rbegin(), rest.rend());
  return surplus;
}

void Acceptor::Run(size_t most, const Take& take, const Log& log) {
  constexpr std::chrono::milliseconds kPause(50);
  std::vector<pollfd> polled;
  polled.reserve(listeners_.size());
  for (const int listener : listeners_) polled.push_back({listener, POLLIN, 0});
  bool failing = false;
  while (true) {
    if (poll(polled.data(), polled.size(), -1) < 0) std::this_thread::sleep_for(kPause);
    for (const pollfd& each : polled) {
      if ((each.revents & POLLHUP) != 0) return;
      if ((each.revents & POLLIN) == 0) continue;
      if (const size_t closed = connections_.size() < most ? 0 : MakeRoom(most); closed > 0) {
        log({{"event", "connections_closed"},
             {"count", static_cast<int32_t>(closed)},
             {"limit", static_cast<int32_t>(most)}});
        std::this_thread::sleep_for(kPause);  // for gRPC to free their files
      }
      sockaddr_storage peer{};
      auto* address = reinterpret_cast<sockaddr*>(&peer);
      socklen_t size = sizeof peer;
      const int socket = accept4(each.fd, address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (socket < 0) {
        if (errno == EAGAIN || errno == ECONNABORTED || errno == EINVAL) continue;
        if (!std::exchange(failing, true))
          log({{"event", "accept_failed"}, {"message", std::strerror(errno)}});
        std::this_thread::sleep_for(kPause);
        continue;
      }
      failing = false;
      std::array<char, NI_MAXHOST> host{};
      getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
      connections_.push_back({socket, InodeOf(socket), host.data()});
      take(each.fd, socket);
      std::this_thread::sleep_for(kPace);
    }
  }
}

}  // namespace worldkeep
