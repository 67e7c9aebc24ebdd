#include "worldkeep/cli/serve.h"

#include <arpa/inet.h>
#include <fmt/chrono.h>
#include <systemd/sd-daemon.h>

#include <cstdio>

#include "worldkeep/cli/backup_schedule.h"
#include "worldkeep/cli/text_file.h"
#include "worldkeep/codecs/internal/compact_json.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/internal/data_directory.h"
#include "worldkeep/storage/internal/tokens.h"

namespace worldkeep::cli {
namespace {

bool IsOnLoopback(const std::string& listen) {
  const std::string host = listen.substr(0, listen.rfind(':'));
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

absl::Status Exposed(const std::string& listen, const char* lack) {
  return Refused(
      "to listen on {}, beyond loopback, the service needs {}; or add --insecure if the network is "
      "trusted",
      listen, lack);
}

absl::StatusOr<ServerOptions> OptionsOf(const ServeArguments& serve) {
  ServerOptions options = serve.server;
  options.log = Log;
  options.always_needs_token = !IsOnLoopback(*options.listen) && !serve.insecure;
  if (serve.tls_cert) {
    WK_ASSIGN_OR_RETURN(options.certificate_chain, ReadPemFile(*serve.tls_cert));
    WK_ASSIGN_OR_RETURN(options.private_key, ReadPemFile(*serve.tls_key));
  } else if (options.always_needs_token) {
    return Exposed(*options.listen, "TLS (--tls-cert and --tls-key) and a token");
  }
  if (serve.require_token && !serve.insecure) options.always_needs_token = true;
  return options;
}

}  // namespace

void Log(const Document& event) {
  const auto now = std::chrono::system_clock::now();
  const auto millis =
      duration_cast<std::chrono::milliseconds>(now.time_since_epoch()).count() % 1000;
  Document line = {
      {"time", fmt::format("{:%FT%T}.{:03}Z",
                           fmt::gmtime(std::chrono::system_clock::to_time_t(now)), millis)}};
  line.fields().insert(line.fields().end(), event.fields().begin(), event.fields().end());
  std::fputs((TerminalJson(CompactJson(line)) + '\n').c_str(), stderr);
}

void TellSystemd() { sd_notify(0, "READY=1"); }

Serving::Serving(const Arguments& arguments, ServerOptions options)
    : arguments_(arguments), options_(std::move(options)) {
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
}

bool Serving::Stopping() {
  constexpr timespec kMoment{0, 100'000'000};
  if (!stopping_ && sigtimedwait(&signals_, nullptr, &kMoment) > 0) {
    stopping_ = true;
    Log({{"event", "stopping"}});
  }
  return stopping_;
}

absl::Status Serving::Serve(Universe& universe, const std::string& name,
                            const std::function<void(const std::string&)>& started) {
  WK_RETURN_IF_ERROR(At(name, CheckNotRestoring(universe)));
  if (options_.always_needs_token && !IsOnLoopback(*options_.listen) &&
      universe.feed().moment()->tokens->empty()) {
    return Exposed(*options_.listen, "a token (worldkeep token create)");
  }
  WK_ASSIGN_OR_RETURN(const auto server, Server::Start(universe, options_));
  if (started) started(server->address());
  Document serving = {{"event", "serving"},
                      {"address", server->address()},
                      {"tls", arguments_.serve.tls_cert.has_value()}};
  if (options_.metrics) serving.Append("metrics", server->metrics_address());
  Log(serving);
  TellSystemd();
  PrintEvent({serving, {fmt::format("serving {} on {}", name, server->address())}},
             arguments_.json);
  std::jthread backups;
  if (const std::optional<std::string>& repository = arguments_.serve.backup_to) {
    backups = ScheduleBackups(universe, *repository,
                              arguments_.serve.backup_every.value_or(std::chrono::hours(1)),
                              arguments_.retention, arguments_.dense, Log);
  }
  while (!Stopping() && options_.leads().ok()) continue;
  return absl::OkStatus();
}

absl::StatusOr<Outcome> RunServe(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(ServerOptions options, OptionsOf(arguments.serve));
  Serving serving(arguments, std::move(options));
  if (arguments.target.engine) {
    WK_RETURN_IF_ERROR(ServeCluster(serving));
    return Outcome();
  }
  const std::string folder = arguments.target.directory();
  WK_ASSIGN_OR_RETURN(const auto directory,
                      DataDirectory::Open(folder, true, arguments.target.cache_bytes,
                                          {.log = Log, .served = true}));
  const ServerOptions::SideDoor door{
      fmt::format("{}worldkeep-{}", kSideDoorScheme, Uuid::Random().ToString()),
      NewSecret().value_or("")};
  if (!door.secret.empty()) serving.options().side_door = door;
  WK_RETURN_IF_ERROR(serving.Serve(directory->universe(), folder, [&](const std::string& address) {
    directory->Announce(address, door.address + ' ' + door.secret);
  }));
  return Outcome();
}

}  // namespace worldkeep::cli
