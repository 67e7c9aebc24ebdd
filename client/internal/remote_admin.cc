// The calls of a RemoteStore that are about tokens.
#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/client/internal/caller.h"
#include "worldkeep/proto/admin.grpc.pb.h"

namespace worldkeep {

absl::StatusOr<std::string> RemoteStore::CreateToken(const std::string& name, Role role) {
  WK_RETURN_IF_ERROR(CheckName("token", name));
  v1::CreateTokenRequest request;
  request.set_name(name);
  request.set_role(static_cast<v1::Role>(role));
  WK_ASSIGN_OR_RETURN(const auto response, caller_->Once(&v1::Tokens::Stub::CreateToken, request));
  return response.secret();
}

absl::StatusOr<std::vector<TokenInfo>> RemoteStore::ListTokens() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      caller_->Repeatable(&v1::Tokens::Stub::ListTokens, v1::ListTokensRequest()));
  std::vector<TokenInfo> tokens;
  for (const auto& each : response.tokens()) {
    tokens.push_back({each.name(), static_cast<Role>(each.role()), each.created_unix_seconds()});
  }
  return tokens;
}

absl::Status RemoteStore::RevokeToken(const std::string& name) {
  WK_RETURN_IF_ERROR(CheckName("token", name));
  v1::RevokeTokenRequest request;
  request.set_name(name);
  return caller_->Once(&v1::Tokens::Stub::RevokeToken, request).status();
}

}  // namespace worldkeep
