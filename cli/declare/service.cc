#include <charconv>

#include "cli/parser/command.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

// True of an address that is not given.
bool IsHostAndPort(const std::optional<std::string>& address) {
  if (!address) return true;
  const size_t colon = address->rfind(':');
  return colon != std::string::npos && colon > 0 &&
         ParseInteger<uint16_t>(address->substr(colon + 1)).has_value();
}

void DeclareServe(const Command& program) {
  ServeArguments& serve = program.arguments().serve;
  Command command =
      program.Add("serve", RunServe, "Run the service", "serve --listen 127.0.0.1:7450")
          .Text("--config", "FILE", serve.config,
                "Lines of NAME = VALUE for the flags that are not given")
          .Text("--listen", "HOST:PORT", serve.server.listen,
                "Where to listen (default 127.0.0.1:7450); port 0 takes any that is free")
          .Text("--advertise", "HOST:PORT", serve.advertise,
                "With --engine: where the other nodes send clients (default: --listen)")
          .Age("--failover-after", program.arguments().target.failover_after,
               "With --engine: how long a silent leader is waited for (default 10s)")
          .Text("--tls-cert", "FILE", serve.tls_cert, "The certificate chain, as PEM")
          .Text("--tls-key", "FILE", serve.tls_key, "Its private key, as PEM")
          .Flag("--insecure", serve.insecure, "Listen beyond loopback without TLS or tokens")
          .Flag("--require-token", serve.require_token,
                "Refuse calls without a token, also while there is none")
          .Text("--metrics", "HOST:PORT", serve.server.metrics,
                "Serve /metrics for Prometheus at this address")
          .Number(
              "--max-streams", "COUNT", 1,
              [&serve](size_t count) { serve.server.max_streams = count; },
              "The most streams and loads that may be open (default 4096)")
          .Number(
              "--max-memory", "MIB", 1,
              [&serve](size_t size) { serve.server.max_call_bytes = size << 20; },
              "Memory for calls and what they unpack, beside the cache (default 1024)")
          .Text("--backup-to", "REPO", serve.backup_to,
                "Take backups into this repository, and prune it")
          .Age("--backup-every", serve.backup_every, "The time between those backups (default 1h)")
          .Flag("--backup-dense", program.arguments().dense,
                "Take them as `backup create --dense` does")
          .Needs([](const Arguments& given) { return !given.target.server; },
                 "this command runs a service of its own; it takes no --server")
          .Needs([](const Arguments& given) { return IsHostAndPort(given.serve.server.listen); },
                 "--listen takes HOST:PORT, such as 127.0.0.1:7450")
          .Needs([](const Arguments& given) { return IsHostAndPort(given.serve.server.metrics); },
                 "--metrics takes HOST:PORT, such as 127.0.0.1:7451")
          .Needs([](const Arguments& given) { return IsHostAndPort(given.serve.advertise); },
                 "--advertise takes HOST:PORT, such as node1:7450")
          .Needs(
              [](const Arguments& given) {
                return given.serve.tls_cert.has_value() == given.serve.tls_key.has_value();
              },
              "give both --tls-cert and --tls-key")
          .Needs(
              [](const Arguments& given) {
                return given.serve.backup_to || !given.serve.backup_every;
              },
              "--backup-every needs --backup-to")
          .Needs(
              [](const Arguments& given) {
                return given.target.engine ||
                       (!given.serve.advertise && !given.target.failover_after);
              },
              "--advertise and --failover-after need --engine");
  AddRetention(command);
}

void DeclareClaims(const Command& program) {
  Arguments& a = program.arguments();
  Command claims = program.Add("claims", RunClaims, "Show which game server has what",
                               "claims --area 0,0,99,99");
  Command list = claims.Add("list", RunClaims, "List the leases and their claims; the default",
                            "claims list --world lobby");
  Command revoke =
      claims.Add("revoke", RunClaimsRevoke, "Take claims away; what is unsaved is lost",
                 "claims revoke --area 0,0,99,99 --yes");
  const auto take_lease = [&a](const std::string& text) {
    uint64_t id = 0;
    const char* end = text.data() + text.size();
    if (text.size() != 16 || std::from_chars(text.data(), end, id, 16).ptr != end)
      return Invalid("expected 16 hexadecimal digits");
    a.lease = LeaseId{id};
    return absl::OkStatus();
  };
  for (Command* command : {&claims, &list, &revoke}) {
    command->World("Only claims in this world")
        .Area()
        .Text("--player", "PLAYER", a.player, "Only the claim on this player, by name or UUID")
        .Parsed("--lease", "ID", take_lease, "Only claims of this lease");
  }
  revoke.Confirms().Needs(
      [](const Arguments& given) {
        return given.world || given.area || given.player || given.lease;
      },
      "say which claims: --world, --area, --player or --lease");
}

void DeclareToken(const Command& program) {
  Arguments& a = program.arguments();
  const Command token = program.Add("token", RunTokenList, "Say who may call the service",
                                    "token create lobby --role write");
  token.Add("list", RunTokenList, "List the tokens; the default", "token list");
  const auto take_role = [&a](const std::string& text) {
    for (const Role role : {Role::kRead, Role::kWrite, Role::kAdmin}) {
      a.role = role;
      if (text == NameOf(role)) return absl::OkStatus();
    }
    return Invalid("expected read, write or admin");
  };
  token
      .Add("create", RunTokenCreate, "Make a token, and print it",
           "token create lobby --role write > lobby.token")
      .Text("NAME", a.name, "A name for the new token")
      .Parsed("--role", "read|write|admin", take_role, "What its bearer may do")
      .Required()
      .Texts("--world", "NAME", a.access.worlds,
             "Limit it to this world, or with NAME* to all that begin so; may be repeated")
      .Texts("--group", "NAME", a.access.groups, "Limit it to this group, in the same way");
  token.Add("revoke", RunTokenRevoke, "End a token at once", "token revoke lobby")
      .Text("NAME", a.name, "The token's name");
}

}  // namespace

void DeclareServiceCommands(const Command& program) {
  DeclareServe(program);
  program
      .Add("transfer", RunTransfer, "Copy a universe, with its history, to another engine",
           "transfer mongodb://router:27017/survival --data /var/lib/worldkeep")
      .Text("TO", program.arguments().path, "An empty database's address, or a new data directory")
      .Needs([](const Arguments& given) { return !given.target.server; },
             "stop the service, and give --data or --engine");
  DeclareClaims(program);
  DeclareToken(program);
}

}  // namespace worldkeep::cli
