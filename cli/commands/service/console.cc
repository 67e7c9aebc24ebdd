#include "cli/commands/service/console.h"

#include <filesystem>

#include "cli/commands/commands.h"
#include "cli/commands/service/listen.h"
#include "cli/commands/service/service_log.h"
#include "cli/games.h"
#include "cli/text_file.h"
#include "util/backoff.h"

namespace worldkeep::cli {
namespace {

struct OwnConsoleFlags : CommonFlags {
  ConsoleFlags console{kConsoleAddress, {}};
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
};

// It waits for a command that has the data directory, such as an import from cron.
absl::StatusOr<Session> ShareWhenFree(const Target& target, const std::stop_token& stop) {
  for (bool first = true;; first = false) {
    absl::StatusOr<Session> session = Session::Share(target);
    if (!MessageOf(session.status()).ends_with("wait for it to end") || stop.stop_requested())
      return session;
    if (first) Say("waiting for the program that has " + target.directory());
    WaitOrStop(std::chrono::milliseconds(200), stop);
  }
}

absl::StatusOr<CommandResult> RunConsole(const OwnConsoleFlags& flags) {
  const StopSignals signals;
  if (const absl::Status safe = CheckExposure(flags.console, flags.tls_cert.has_value());
      !safe.ok())
    return CommandResult{.json = {}, .failure = safe, .wrong_usage = true};
  Certificate certificate;
  if (flags.tls_cert && flags.tls_key) {
    WK_ASSIGN_OR_RETURN(std::string chain, ReadPemFile(*flags.tls_cert));
    WK_ASSIGN_OR_RETURN(std::string key, ReadPemFile(*flags.tls_key));
    WK_RETURN_IF_ERROR(At(fmt::format("{} and {}", *flags.tls_cert, *flags.tls_key),
                          certificate.Set(std::move(chain), std::move(key))));
  }
  return RunConsoleOf(flags, flags.console, certificate.pair().get(), "", signals.token());
}

}  // namespace

absl::Status CheckExposure(const ConsoleFlags& flags, bool has_tls) {
  if (!flags.listen || has_tls || IsOnLoopback(*flags.listen)) return absl::OkStatus();
  return FailedPrecondition(
      "to listen on {}, beyond loopback, the console needs TLS (--tls-cert and --tls-key) and a "
      "token",
      *flags.listen);
}

absl::StatusOr<std::unique_ptr<console::Console>> StartConsole(
    const Target& target, const ConsoleFlags& flags, const Certificate::Pair* tls,
    decltype(console::Options::dial) dial) {
  console::Options options{flags.listen.value_or(kConsoleAddress), flags.hosts};
  if (tls != nullptr) std::tie(options.tls_chain, options.tls_key) = std::tie(tls->chain, tls->key);
  options.needs_token = !IsOnLoopback(options.listen) || !flags.hosts.empty();
  std::error_code ignored;
  options.target = {"--data",
                    std::filesystem::absolute(target.directory(), ignored).lexically_normal()};
  if (target.server || target.engine)
    options.target = {"--server", target.server.value_or("HOST:PORT")};
  options.player_files = PlayerFiles();
  options.dial = std::move(dial);
  options.looks = [](RecordReader& store, const WorldInfo& world) { return LooksOf(store, world); };
  options.log = Log;
  if (const auto anybody = options.needs_token ? options.dial("") : Unavailable("");
      anybody.ok() && (*anybody)->DescribeCaller().ok())
    return FailedPrecondition(
        "to be reached from beyond loopback, the console needs a token (worldkeep token create)");
  return console::Console::Start(options);
}

std::string UrlOf(const console::Console& console, bool has_tls) {
  return fmt::format("{}://{}/", has_tls ? "https" : "http", console.address());
}

absl::StatusOr<CommandResult> RunConsoleOf(const CommonFlags& common, const ConsoleFlags& flags,
                                           const Certificate::Pair* tls, const std::string& query,
                                           const std::stop_token& stop) {
  const LogWriter log;
  WK_ASSIGN_OR_RETURN(const Session session, ShareWhenFree(common.target, stop));
  WK_ASSIGN_OR_RETURN(
      const auto console,
      StartConsole(common.target, flags, tls, std::bind_front(&Session::DialAs, &session)));
  const std::string url = UrlOf(*console, tls != nullptr);
  session.Announce(url);
  CommandResult started{{{"address", console->address()}, {"url", url + query}},
                        {"the console is at " + url + query}};
  if (const absl::Status reached = session.DialAs("").status();
      !reached.ok() && !absl::IsUnauthenticated(reached))
    started.notes.push_back(MessageOf(reached) + "; the console waits for it");
  PrintEvent(started, common.json);
  TellSystemd();
  while (!stop.stop_requested()) WaitOrStop(std::chrono::hours(1), stop);
  return CommandResult();
}

void DeclareConsole(const Command& program) {
  auto [command, flags] =
      program.Add("console", RunConsole, "Serve the web console: a map with history, and rollbacks",
                  "console --server 127.0.0.1:7450");
  command
      .Text("--listen", "HOST:PORT", flags.console.listen,
            "Where to listen (default 127.0.0.1:7451); port 0 takes any that is free")
      .Texts("--host", "NAME", flags.console.hosts, "A name by which a proxy reaches it")
      .Text("--tls-cert", "FILE", flags.tls_cert, "The certificate chain, as PEM")
      .Text("--tls-key", "FILE", flags.tls_key, "Its private key, as PEM")
      .Needs([&flags] { return IsHostAndPort(flags.console.listen); },
             "--listen takes HOST:PORT, such as 127.0.0.1:7451")
      .Needs([&flags] { return flags.tls_cert.has_value() == flags.tls_key.has_value(); },
             "give both --tls-cert and --tls-key");
}

}  // namespace worldkeep::cli
