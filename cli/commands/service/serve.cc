#include "cli/commands/service/serve.h"

#include <malloc.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "cli/commands/backup/retention_flags.h"
#include "cli/commands/backup/schedule.h"
#include "cli/commands/commands.h"
#include "cli/text_file.h"
#include "records/when.h"
#include "service/certificate.h"
#include "storage/data_directory.h"
#include "util/host_port.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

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
  // Left to adapt these, each heap would come to keep 64 MiB that it has no use for.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

absl::StatusOr<CommandResult> RunServe(const ServeFlags& flags) {
  Serving serving(flags);
  // Starting again would not help, and the status tells systemd so.
  if (const absl::Status configured = serving.Configure(); !configured.ok())
    return CommandResult{.json = {}, .failure = configured, .wrong_usage = true};
  if (flags.target.engine) {
    WK_RETURN_IF_ERROR(ServeCluster(serving));
    return CommandResult();
  }
  const std::string folder = flags.target.directory();
  WK_ASSIGN_OR_RETURN(
      const auto directory,
      DataDirectory::Open(folder, true, flags.target.cache_bytes, {.log = Log, .served = true}));
  const std::string access = AddAdminSocket(serving.options());
  WK_RETURN_IF_ERROR(serving.Serve(directory->universe(), folder, [&](const std::string& address) {
    directory->Announce(address, access);
  }));
  return CommandResult();
}

}  // namespace

Serving::Serving(const ServeFlags& flags) : flags_(flags), options_(flags.server) {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  GiveEachThreadAHeap();
  log_.emplace();
  AllowAllFiles();
}

absl::Status Serving::Configure() {
  options_.log = Log;
  options_.always_needs_token = !IsOnLoopback(*options_.listen) && !flags_.insecure;
  if (flags_.tls_cert) {
    options_.certificate = certificate_ = std::make_shared<Certificate>();
    WK_RETURN_IF_ERROR(LoadCertificate());
  } else if (options_.always_needs_token) {
    return Exposed(*options_.listen, "TLS (--tls-cert and --tls-key) and a token");
  }
  WK_RETURN_IF_ERROR(CheckExposure(flags_.console, flags_.tls_cert.has_value()));
  if (flags_.require_token && !flags_.insecure) options_.always_needs_token = true;
  return absl::OkStatus();
}

absl::Status Serving::LoadCertificate() {
  WK_ASSIGN_OR_RETURN(std::string chain, ReadPemFile(*flags_.tls_cert));
  WK_ASSIGN_OR_RETURN(std::string key, ReadPemFile(*flags_.tls_key));
  WK_RETURN_IF_ERROR(At(fmt::format("{} and {}", *flags_.tls_cert, *flags_.tls_key),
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
  if (options_.always_needs_token && !IsOnLoopback(*options_.listen) && !universe.HasTokens()) {
    return Exposed(*options_.listen, "a token (worldkeep token create)");
  }
  WK_ASSIGN_OR_RETURN(const auto server, Server::Start(universe, options_));
  if (started) started(server->address());
  std::shared_ptr<const Certificate::Pair> pair = certificate_ ? certificate_->pair() : nullptr;
  ConsoleFlags site = flags_.console;
  std::unique_ptr<console::Console> console;
  const auto start_console = [&]() -> absl::Status {
    if (!site.listen) return absl::OkStatus();
    console.reset();
    WK_ASSIGN_OR_RETURN(
        console, StartConsole(flags_.target, site, pair.get(), [&server](const std::string& token) {
          return std::make_shared<RemoteStore>(server->Channel(), VisitorOptions(token));
        }));
    site.listen = console->address();  // it keeps the port that it has taken
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(start_console());
  Document serving = {
      {"event", "serving"}, {"address", server->address()}, {"tls", flags_.tls_cert.has_value()}};
  if (certificate_) serving.Append("certificate_ends", FormatTime(certificate_->pair()->ends));
  if (options_.metrics) serving.Append("metrics", server->metrics_address());
  std::vector<std::string> lines = {fmt::format("serving {} on {}", name, server->address())};
  if (console) {
    serving.Append("console", UrlOf(*console, pair != nullptr));
    lines.push_back("the console is at " + UrlOf(*console, pair != nullptr));
  }
  Log(serving);
  TellSystemd();
  PrintEvent({serving, lines}, flags_.json);
  std::jthread backups;
  if (const std::optional<std::string>& repository = flags_.backup_to) {
    backups =
        ScheduleBackups(universe, *repository, flags_.backup_every.value_or(std::chrono::hours(1)),
                        flags_.retention, flags_.backup_dense, Log);
  }
  while (!Stopping() && options_.leads().ok()) {
    if (!certificate_ || std::exchange(pair, certificate_->pair()) == certificate_->pair())
      continue;
    if (const absl::Status renewed = start_console(); !renewed.ok())
      Log({{"event", "console_failed"}, {"message", Printable(MessageOf(renewed))}});
  }
  return absl::OkStatus();
}

void DeclareServe(const Command& program) {
  auto [command, flags] =
      program.Add("serve", RunServe, "Run the service", "serve --listen 127.0.0.1:7450");
  command.ConfigFile("Lines of NAME = VALUE for the flags that are not given")
      .Text("--listen", "HOST:PORT", flags.server.listen,
            "Where to listen (default 127.0.0.1:7450); port 0 takes any that is free")
      .Text("--advertise", "HOST:PORT", flags.advertise,
            "With --engine: where the other nodes send clients (default: --listen)")
      .Age("--failover-after", flags.failover_after,
           "With --engine: how long a silent leader is waited for (default 10s)")
      .Text("--tls-cert", "FILE", flags.tls_cert, "The certificate chain, as PEM")
      .Text("--tls-key", "FILE", flags.tls_key, "Its private key, as PEM")
      .Flag("--insecure", flags.insecure, "Listen beyond loopback without TLS or tokens")
      .Flag("--require-token", flags.require_token,
            "Refuse calls without a token, also while there is none")
      .Text("--metrics", "HOST:PORT", flags.server.metrics,
            "Serve /metrics for Prometheus at this address")
      .Text("--console", "HOST:PORT", flags.console.listen, "Serve the web console at this address")
      .Texts("--console-host", "NAME", flags.console.hosts,
             "A name by which a proxy reaches the console")
      .Number("--max-streams", "COUNT", 1, flags.server.max_streams,
              "The most streams and loads that may be open (default 4096)")
      .Mebibytes("--max-memory", 1, flags.server.max_call_bytes,
                 "Memory for calls and what they unpack, beside the cache (default 1024)")
      .Text("--backup-to", "REPO", flags.backup_to,
            "Take backups into this repository, and prune it")
      .Age("--backup-every", flags.backup_every, "The time between those backups (default 1h)")
      .Flag("--backup-dense", flags.backup_dense, "Take them as `backup create --dense` does")
      .Needs([&flags] { return !flags.target.server; },
             "this command runs a service of its own; it takes no --server")
      .Needs([&flags] { return IsHostAndPort(flags.server.listen); },
             "--listen takes HOST:PORT, such as 127.0.0.1:7450")
      .Needs([&flags] { return IsHostAndPort(flags.server.metrics); },
             "--metrics takes HOST:PORT, such as 127.0.0.1:9450")
      .Needs([&flags] { return IsHostAndPort(flags.console.listen); },
             "--console takes HOST:PORT, such as 127.0.0.1:7451")
      .Needs([&flags] { return IsHostAndPort(flags.advertise); },
             "--advertise takes HOST:PORT, such as node1:7450")
      .Needs([&flags] { return flags.tls_cert.has_value() == flags.tls_key.has_value(); },
             "give both --tls-cert and --tls-key")
      .Needs([&flags] { return flags.backup_to || !flags.backup_every; },
             "--backup-every needs --backup-to")
      .Needs(
          [&flags] { return flags.target.engine || (!flags.advertise && !flags.failover_after); },
          "--advertise and --failover-after need --engine");
  AddRetention(command, flags.retention);
}

}  // namespace worldkeep::cli
