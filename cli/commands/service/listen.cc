#include "cli/commands/service/listen.h"

#include <arpa/inet.h>
#include <systemd/sd-daemon.h>

#include <csignal>

#include "util/host_port.h"
#include "util/text.h"

namespace worldkeep::cli {

bool IsHostAndPort(const std::optional<std::string>& address) {
  if (!address) return true;
  const HostPort parts = HostPort::Split(*address);
  return !parts.host.empty() && ParseInteger<uint16_t>(parts.port).has_value();
}

bool IsOnLoopback(const std::string& listen) {
  const std::string host = HostPort::Split(listen).host;
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

void TellSystemd() { sd_notify(0, "READY=1"); }

StopSignals::StopSignals() {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::jthread([this, signals](const std::stop_token& ended) {
    constexpr timespec kPollInterval{0, 100'000'000};
    while (!ended.stop_requested()) {
      if (sigtimedwait(&signals, nullptr, &kPollInterval) > 0) stop_.request_stop();
    }
  });
}

}  // namespace worldkeep::cli
