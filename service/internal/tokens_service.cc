#include "worldkeep/proto/admin.grpc.pb.h"
#include "worldkeep/proto/internal/admin_wire.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/tokens.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;

class TokensService final : public v1::Tokens::CallbackService {
 public:
  explicit TokensService(const Host& host) : host_(host) {}

  grpc::ServerUnaryReactor* CreateToken(Context* context, const v1::CreateTokenRequest* request,
                                        v1::CreateTokenResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      const auto role = static_cast<Role>(v1::Role_IsValid(request->role()) ? request->role()
                                                                            : v1::ROLE_UNSPECIFIED);
      WK_ASSIGN_OR_RETURN(*response->mutable_secret(),
                          host_.universe.CreateToken(request->name(), role));
      return absl::OkStatus();
    });
  }

  grpc::ServerUnaryReactor* ListTokens(Context* context, const v1::ListTokensRequest* request,
                                       v1::ListTokensResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this] {
      for (const TokenInfo& each : host_.universe.feed().moment()->tokens->List())
        ToWire(each, *response->add_tokens());
      return absl::OkStatus();
    });
  }

  grpc::ServerUnaryReactor* RevokeToken(Context* context, const v1::RevokeTokenRequest* request,
                                        v1::RevokeTokenResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request,
                  [=, this] { return host_.universe.RevokeToken(request->name()); });
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewTokensService(const Host& host) {
  return std::make_unique<TokensService>(host);
}

}  // namespace worldkeep
