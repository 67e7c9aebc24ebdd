#include "luanti/bridge/bridge.h"

#include "absl/strings/ascii.h"
#include "chunks/names.h"
#include "cli/commands/commands.h"
#include "cli/commands/service/listen.h"
#include "cli/commands/service/service_log.h"
#include "cli/text_file.h"
#include "luanti/connection.h"
#include "util/backoff.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

struct BridgeFlags : CommonFlags {
  std::optional<std::string> listen;
  std::optional<std::string> world;
  std::optional<std::string> password_file;

  std::string address() const { return listen.value_or("127.0.0.1:7452"); }
};

absl::StatusOr<std::string> PasswordOf(const BridgeFlags& flags) {
  if (!flags.password_file) return "";
  WK_ASSIGN_OR_RETURN(std::string password, ReadTextFile(*flags.password_file));
  absl::StripAsciiWhitespace(&password);
  if (password.empty() || !std::ranges::all_of(password, absl::ascii_isprint))
    return Invalid("{}: expected a password, on one line and in ASCII", *flags.password_file);
  return password;
}

CommandResult DescribeBridge(const BridgeFlags& flags, const std::string& world, int port,
                             bool is_new) {
  HostPort address{HostPort::Split(flags.address()).host, std::to_string(port)};
  const std::string listens = address.host + ':' + address.port;
  if (address.host == "0.0.0.0" || address.host == "[::]") address.host = "THIS_MACHINE";
  const std::vector<std::string> settings = {
      "backend = postgresql",
      fmt::format("pgsql_connection = {}{}", luanti::ConnectionTo(address, world),
                  flags.password_file ? " password=THE_PASSWORD" : "")};
  CommandResult result{
      {{"address", listens}, {"world", world}, {"created", is_new}, {"world_mt", Texts(settings)}},
      // The first ends the last line of a world.mt that these are appended to.
      {"", fmt::format("# World \"{}\" is at {}. For the server's world.mt:", world, listens),
       settings[0], settings[1]}};
  if (is_new) {
    result.notes.push_back(
        fmt::format("world \"{}\" is new and empty, so the game generates it all. For a map that "
                    "exists: stop the "
                    "bridge, `worldkeep worlds delete` this one, and `worldkeep import` that",
                    world));
  }
  return result;
}

absl::StatusOr<CommandResult> RunLuantiBridge(const BridgeFlags& flags) {
  const StopSignals signals;
  const LogWriter log;
  const std::string world = flags.world.value_or("");
  WK_RETURN_IF_ERROR(CheckName("world", world));
  WK_ASSIGN_OR_RETURN(const std::string password, PasswordOf(flags));
  absl::StatusOr<Session> session = Session::Open(flags.target, false);
  while (absl::IsUnavailable(session.status()) && !signals.token().stop_requested()) {
    Log({{"event", "service_awaited"}, {"message", Printable(MessageOf(session.status()))}});
    WaitOrStop(std::chrono::seconds(1), signals.token());
    session = Session::Open(flags.target, false);
  }
  WK_RETURN_IF_ERROR(session.status());
  const auto started = [&](int port, bool is_new) {
    PrintEvent(DescribeBridge(flags, world, port, is_new), flags.json);
    TellSystemd();
  };
  const absl::Status status = luanti::RunBridge(
      *session->store(), {flags.address(), world, password, Author("bridge luanti"), Log, started},
      signals.token());
  if (!signals.token().stop_requested()) WK_RETURN_IF_ERROR(status);
  return CommandResult();
}

}  // namespace

void DeclareBridge(const Command& program) {
  constexpr const char* kExample = "bridge luanti --world world --server 127.0.0.1:7450";
  auto [command, flags] =
      program.AddFamily("bridge", "Let a game's own server play from worldkeep", kExample)
          .Add("luanti", RunLuantiBridge, "Be the PostgreSQL database of a Luanti server's map",
               kExample);
  command.World(flags.world, "The world, which is made if it is missing")
      .Required()
      .Text("--listen", "HOST:PORT", flags.listen,
            "Where the game connects (default 127.0.0.1:7452)")
      .Text("--password-file", "FILE", flags.password_file,
            "The file with the password that the game must have")
      .Needs([&flags] { return flags.target.server.has_value(); },
             "the bridge is a client of a service: run `worldkeep serve`, and give its --server")
      .Needs([&flags] { return IsHostAndPort(flags.listen); }, "--listen takes HOST:PORT")
      .Needs([&flags] { return IsOnLoopback(flags.address()) || flags.password_file; },
             "to listen beyond loopback, the bridge needs --password-file");
}

}  // namespace worldkeep::cli
