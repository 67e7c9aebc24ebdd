#include "records/when.h"
#include "cli/commands/commands.h"
#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunTokenCreate(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, true));
  WK_ASSIGN_OR_RETURN(const std::vector<TokenInfo> before, session.store()->ListTokens());
  if (before.empty() && arguments.target.server &&
      (arguments.role != Role::kAdmin || arguments.access.limited())) {
    return FailedPrecondition("from the first token on, every call needs one; make an admin's first{}",
                   arguments.access.limited() ? ", without --world or --group" : "");
  }
  WK_ASSIGN_OR_RETURN(
      const std::string secret,
      session.store()->CreateToken({arguments.name, arguments.role, 0, arguments.access}));
  CommandResult result{{{"name", arguments.name}, {"role", NameOf(arguments.role)}, {"token", secret}},
                  {secret},
                  {"the token cannot be shown again"}};
  if (const Grant& access = arguments.access; access.limited()) {
    result.json.Append("worlds", Texts(access.worlds));
    result.json.Append("groups", Texts(access.groups));
    if (access.worlds.empty()) result.notes.emplace_back("without --world it reaches no world");
    if (access.groups.empty()) result.notes.emplace_back("without --group it reaches no player");
  }
  if (before.empty())
    result.notes.emplace_back("from now on, every call to the service needs a token");
  return result;
}

absl::StatusOr<CommandResult> RunTokenList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const std::vector<TokenInfo> tokens, session.store()->ListTokens());
  Table table({"name", "role", "time", "worlds", "groups"});
  for (const auto& [name, role, created, access] : tokens) {
    table.Add({name, NameOf(role), FormatTime(WallTime(std::chrono::seconds(created))),
                Texts(access.worlds), Texts(access.groups)});
  }
  return table.As("tokens");
}

absl::StatusOr<CommandResult> RunTokenRevoke(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const std::vector<TokenInfo> before, session.store()->ListTokens());
  WK_RETURN_IF_ERROR(session.store()->RevokeToken(arguments.name));
  CommandResult result{{{"name", arguments.name}},
                  {fmt::format("revoked token \"{}\"", arguments.name)}};
  if (before.size() == 1)
    result.notes.emplace_back(
        "that was the last; a service on loopback now needs none, unless it has --require-token");
  return result;
}

}  // namespace worldkeep::cli
