#include "tests/stress/proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>
#include <array>
#include <system_error>

namespace worldkeep::stress {
namespace {

sockaddr_in Loopback(uint16_t port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

void Pump(int from, int to) {
  const int on = 1;
  setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  std::array<char, 1 << 16> buffer{};
  for (ssize_t size = 1; size > 0;) {
    size = recv(from, buffer.data(), buffer.size(), 0);
    if (size > 0 && send(to, buffer.data(), size, MSG_NOSIGNAL) != size) break;
  }
  for (const int socket : {from, to}) shutdown(socket, SHUT_RDWR);
}

}  // namespace

class Proxy::Connection {
 public:
  Connection(int a, int b)
      : sockets_{a, b}, pumps_{std::thread(Pump, a, b), std::thread(Pump, b, a)} {}
  ~Connection() {
    for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
    for (std::thread& pump : pumps_) pump.join();
    for (const int socket : sockets_) close(socket);
  }

 private:
  std::array<int, 2> sockets_;
  std::array<std::thread, 2> pumps_;
};

Proxy::Proxy() : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = Loopback(0);
  auto* any = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  if (bind(listener_, any, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, any, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot listen on loopback");
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] { Accept(); });
}

Proxy::~Proxy() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
}

void Proxy::Cut() {
  const std::lock_guard lock(mutex_);
  connections_.clear();
}

void Proxy::Accept() {
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const int service = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address = Loopback(target_);
    const std::lock_guard lock(mutex_);
    if (address.sin_port != 0 &&
        connect(service, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) {
      connections_.emplace_back(client, service);
    } else {
      for (const int socket : {client, service}) close(socket);
    }
  }
}

}  // namespace worldkeep::stress
