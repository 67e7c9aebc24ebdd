#include "cli/commands/commands.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct TokenFlags : CommonFlags {
  std::string name;
  Role role = Role::kRead;
  Grant access;
};

absl::StatusOr<CommandResult> RunTokenCreate(const TokenFlags& flags) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(flags.target, true));
  WK_ASSIGN_OR_RETURN(const std::vector<TokenInfo> before, session.store()->ListTokens());
  if (before.empty() && flags.target.server &&
      (flags.role != Role::kAdmin || flags.access.limited())) {
    return FailedPrecondition(
        "from the first token on, every call needs one; make an admin's first{}",
        flags.access.limited() ? ", without --world or --group" : "");
  }
  WK_ASSIGN_OR_RETURN(const std::string secret,
                      session.store()->CreateToken({flags.name, flags.role, 0, flags.access}));
  CommandResult result{{{"name", flags.name}, {"role", NameOf(flags.role)}, {"token", secret}},
                       {secret},
                       {"the token cannot be shown again"}};
  if (const Grant& access = flags.access; access.limited()) {
    result.json.Append("worlds", Texts(access.worlds));
    result.json.Append("groups", Texts(access.groups));
    if (access.worlds.empty()) result.notes.emplace_back("without --world it reaches no world");
    if (access.groups.empty()) result.notes.emplace_back("without --group it reaches no player");
  }
  if (before.empty())
    result.notes.emplace_back("from now on, every call to the service needs a token");
  return result;
}

absl::StatusOr<CommandResult> RunTokenList(const TokenFlags&, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const std::vector<TokenInfo> tokens, store.ListTokens());
  Table table({"name", "role", "time", "worlds", "groups"});
  for (const auto& [name, role, created, access] : tokens) {
    table.Add({name, NameOf(role), FormatTime(WallTime(std::chrono::seconds(created))),
               Texts(access.worlds), Texts(access.groups)});
  }
  return table.As("tokens");
}

absl::StatusOr<CommandResult> RunTokenRevoke(const TokenFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const std::vector<TokenInfo> before, store.ListTokens());
  WK_RETURN_IF_ERROR(store.RevokeToken(flags.name));
  CommandResult result{{{"name", flags.name}}, {fmt::format("revoked token \"{}\"", flags.name)}};
  if (before.size() == 1)
    result.notes.emplace_back(
        "that was the last; a service on loopback now needs none, unless it has --require-token");
  return result;
}

}  // namespace

void DeclareToken(const Command& program) {
  auto [token, flags] = program.Add("token", RunTokenList, "Say who may call the service",
                                    "token create lobby --role write");
  token.Add("list", RunTokenList, flags, "List the tokens; the default", "token list");
  const auto take_role = [&flags](const std::string& text) {
    for (const Role role : {Role::kRead, Role::kWrite, Role::kAdmin}) {
      flags.role = role;
      if (text == NameOf(role)) return absl::OkStatus();
    }
    return Invalid("expected read, write or admin");
  };
  token
      .Add("create", RunTokenCreate, flags, "Make a token, and print it",
           "token create lobby --role write > lobby.token")
      .Text("NAME", flags.name, "A name for the new token")
      .Parsed("--role", "read|write|admin", take_role, "What its bearer may do")
      .Required()
      .Texts("--world", "NAME", flags.access.worlds,
             "Limit it to this world, or with NAME* to all that begin so; may be repeated")
      .Texts("--group", "NAME", flags.access.groups, "Limit it to this group, in the same way");
  token.Add("revoke", RunTokenRevoke, flags, "End a token at once", "token revoke lobby")
      .Text("NAME", flags.name, "The token's name");
}

}  // namespace worldkeep::cli
