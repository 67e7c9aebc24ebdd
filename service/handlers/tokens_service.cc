#include "service/calls/routes.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "wire/admin_wire.h"
#include "wire/wire.h"
#include "worldkeep/proto/admin.pb.h"

namespace worldkeep {
namespace {

absl::Status OnCreateToken(Call& call, const v1::CreateTokenRequest& request,
                           v1::CreateTokenResponse& response) {
  const auto role =
      static_cast<Role>(v1::Role_IsValid(request.role()) ? request.role() : v1::ROLE_UNSPECIFIED);
  WK_ASSIGN_OR_RETURN(
      *response.mutable_secret(),
      call.universe().CreateToken({request.name(), role, 0, FromWire(request.access())}));
  return absl::OkStatus();
}

absl::Status OnListTokens(Call& call, const v1::ListTokensRequest& /*request*/,
                          v1::ListTokensResponse& response) {
  for (const TokenInfo& each : call.universe().ListTokens()) ToWire(each, *response.add_tokens());
  return absl::OkStatus();
}

absl::Status OnRevokeToken(Call& call, const v1::RevokeTokenRequest& request,
                           v1::RevokeTokenResponse& /*response*/) {
  return call.universe().RevokeToken(request.name());
}

}  // namespace

void AddTokenRoutes(Routes& routes) {
  routes.Add(Lane::kWrite, OnCreateToken);
  routes.Add(Lane::kRead, OnListTokens);
  routes.Add(Lane::kWrite, OnRevokeToken);
}

}  // namespace worldkeep
