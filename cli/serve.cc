#include <arpa/inet.h>

#include <csignal>

#include "worldkeep/cli/commands.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep::cli {
namespace {

bool IsLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

absl::Status CheckListen(const std::string& listen, bool insecure) {
  const size_t colon = listen.rfind(':');
  if (colon == std::string::npos || colon == 0 ||
      !ParseInteger<uint16_t>(listen.substr(colon + 1))) {
    return Invalid("--listen takes HOST:PORT, such as 127.0.0.1:7450, not \"{}\"", listen);
  }
  if (insecure || IsLoopback(listen.substr(0, colon))) return absl::OkStatus();
  return Refused(
      "anyone who reaches {} could read and change everything, since the service has no "
      "authentication; add --insecure if the network is trusted",
      listen);
}

}  // namespace

absl::StatusOr<Outcome> RunServe(const Arguments& arguments) {
  WK_RETURN_IF_ERROR(CheckListen(arguments.listen, arguments.insecure));
  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  WK_ASSIGN_OR_RETURN(const Session session, Session::Serve(arguments.target, arguments.listen));
  Report(
      Outcome{{{"address", session.address()}},
              {fmt::format("serving {} on {}", arguments.target.directory(), session.address())}},
      arguments.json);
  int received = 0;
  sigwait(&signals, &received);
  Say("stopping");
  return Outcome();
}

}  // namespace worldkeep::cli
