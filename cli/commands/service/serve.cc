#include "cli/commands/service/serve.h"

#include <arpa/inet.h>
#include <malloc.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "records/when.h"
#include "cli/commands/backup/schedule.h"
#include "cli/text_file.h"
#include "util/errors.h"
#include "util/text.h"
#include "service/certificate.h"
#include "storage/data_directory.h"
#include "storage/state/tokens.h"

namespace worldkeep::cli {
namespace {

bool IsOnLoopback(const std::string& listen) {
  const std::string host = listen.substr(0, listen.rfind(':'));
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

absl::Status Exposed(const std::string& listen, const char* lack) {
  return FailedPrecondition(
      "to listen on {}, beyond loopback, the service needs {}; or add --insecure if the network is "
      "trusted",
      listen, lack);
}

void AllowAllFiles() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// By default threads share a few heaps, and one that frees a large answer keeps its heap locked for
// tens of milliseconds, while a game's call waits to allocate.
void GiveEachThreadAHeap() {
  constexpr int kMoreThanThreads = 1024;
  mallopt(M_ARENA_MAX, kMoreThanThreads);
  mallopt(M_MXFAST, 0);  // or small blocks are merged later, all at once
}

}  // namespace

void TellSystemd() { sd_notify(0, "READY=1"); }

Serving::Serving(const Arguments& arguments)
    : arguments_(arguments), options_(arguments.serve.server) {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  GiveEachThreadAHeap();
  log_.emplace();
  AllowAllFiles();
}

absl::Status Serving::Configure() {
  const ServeArguments& serve = arguments_.serve;
  options_.log = Log;
  options_.always_needs_token = !IsOnLoopback(*options_.listen) && !serve.insecure;
  if (serve.tls_cert) {
    options_.certificate = certificate_ = std::make_shared<Certificate>();
    WK_RETURN_IF_ERROR(LoadCertificate());
  } else if (options_.always_needs_token) {
    return Exposed(*options_.listen, "TLS (--tls-cert and --tls-key) and a token");
  }
  if (serve.require_token && !serve.insecure) options_.always_needs_token = true;
  return absl::OkStatus();
}

absl::Status Serving::LoadCertificate() {
  const ServeArguments& serve = arguments_.serve;
  WK_ASSIGN_OR_RETURN(std::string chain, ReadPemFile(*serve.tls_cert));
  WK_ASSIGN_OR_RETURN(std::string key, ReadPemFile(*serve.tls_key));
  WK_RETURN_IF_ERROR(At(fmt::format("{} and {}", *serve.tls_cert, *serve.tls_key),
                        certificate_->Set(std::move(chain), std::move(key))));
  in_date_ = true;
  return absl::OkStatus();
}

// It goes on all the same, since it may be the clock that is wrong.
void Serving::CheckDates() {
  const absl::Status dates = certificate_->pair()->CheckDates();
  if (std::exchange(in_date_, dates.ok()) && !in_date_)
    Log({{"event", "certificate_failed"},
         {"message", MessageOf(dates) + ", so clients will refuse it"}});
}

bool Serving::Stopping() {
  constexpr timespec kPollInterval{0, 100'000'000};
  if (stopping_) return true;
  if (certificate_) CheckDates();
  const int signal = sigtimedwait(&signals_, nullptr, &kPollInterval);
  if (signal == SIGHUP && certificate_) {
    if (const absl::Status loaded = LoadCertificate(); loaded.ok()) {
      Log({{"event", "certificate_reloaded"},
           {"certificate_ends", FormatTime(certificate_->pair()->ends)}});
    } else {
      Log({{"event", "certificate_failed"},
           {"message", Printable(MessageOf(loaded)) + "; the one before stays in use"}});
    }
  }
  stopping_ = signal == SIGINT || signal == SIGTERM;
  if (stopping_) Log({{"event", "stopping"}});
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
  if (certificate_) serving.Append("certificate_ends", FormatTime(certificate_->pair()->ends));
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

absl::StatusOr<CommandResult> RunServe(const Arguments& arguments) {
  Serving serving(arguments);
  // Starting again would not help, and the status tells systemd so.
  if (const absl::Status configured = serving.Configure(); !configured.ok())
    return CommandResult{.json = {}, .failure = configured, .wrong_usage = true};
  if (arguments.target.engine) {
    WK_RETURN_IF_ERROR(ServeCluster(serving));
    return CommandResult();
  }
  const std::string folder = arguments.target.directory();
  WK_ASSIGN_OR_RETURN(const auto directory,
                      DataDirectory::Open(folder, true, arguments.target.cache_bytes,
                                          {.log = Log, .served = true}));
  const ServerOptions::AdminSocket admin_socket{
      fmt::format("{}worldkeep-{}", kAdminSocketScheme, Uuid::Random().ToString()),
      NewSecret().value_or("")};
  if (!admin_socket.secret.empty()) serving.options().admin_socket = admin_socket;
  WK_RETURN_IF_ERROR(serving.Serve(directory->universe(), folder, [&](const std::string& address) {
    directory->Announce(address, admin_socket.address + ' ' + admin_socket.secret);
  }));
  return CommandResult();
}

}  // namespace worldkeep::cli
