// The calls of a RemoteStore that are about tokens and administration.
#include "chunks/names.h"
#include "client/remote_store.h"
#include "client/rpc_client.h"
#include "util/text.h"
#include "wire/admin_wire.h"
#include "wire/history_wire.h"
#include "worldkeep/proto/admin.grpc.pb.h"

namespace worldkeep {

absl::StatusOr<std::string> RemoteStore::CreateToken(const TokenInfo& token) {
  WK_RETURN_IF_ERROR(CheckName("token", token.name));
  for (const std::string& name : token.access.worlds) WK_RETURN_IF_ERROR(CheckName("world", name));
  for (const std::string& name : token.access.groups) WK_RETURN_IF_ERROR(CheckName("group", name));
  v1::CreateTokenRequest request;
  request.set_name(token.name);
  request.set_role(static_cast<v1::Role>(token.role));
  if (token.access.limited()) ToWire(token.access, *request.mutable_access());
  WK_ASSIGN_OR_RETURN(const auto response, client_->Once(&v1::Tokens::Stub::CreateToken, request));
  return response.secret();
}

absl::StatusOr<std::vector<TokenInfo>> RemoteStore::ListTokens() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      client_->Repeatable(&v1::Tokens::Stub::ListTokens, v1::ListTokensRequest()));
  std::vector<TokenInfo> tokens;
  for (const auto& each : response.tokens()) tokens.push_back(FromWire(each));
  return tokens;
}

absl::Status RemoteStore::RevokeToken(const std::string& name) {
  WK_RETURN_IF_ERROR(CheckName("token", name));
  v1::RevokeTokenRequest request;
  request.set_name(name);
  return client_->Once(&v1::Tokens::Stub::RevokeToken, request).status();
}

absl::StatusOr<std::vector<PublishedComponent>> RemoteStore::ListPublished() {
  std::vector<PublishedComponent> all;
  WK_ASSIGN_OR_RETURN(const auto response, client_->AllPages(&v1::Upkeep::Stub::ListPublished));
  for (const auto& each : response.components()) {
    WK_ASSIGN_OR_RETURN(all.emplace_back(), FromWire(each));
  }
  return all;
}

absl::StatusOr<std::vector<std::string>> RemoteStore::CheckFiles() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      client_->Once(&v1::Upkeep::Stub::CheckFiles, v1::CheckFilesRequest(), {},
                                    RpcClient::kLongCall));
  return std::vector<std::string>(response.damaged().begin(), response.damaged().end());
}

absl::StatusOr<RebuildReport> RemoteStore::RebuildFiles() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      client_->Once(&v1::Upkeep::Stub::RebuildFiles, v1::RebuildFilesRequest(), {},
                                    RpcClient::kLongCall));
  return RebuildReport{{response.kept().begin(), response.kept().end()}, response.lost_history()};
}

absl::StatusOr<RecoverableRecords> RemoteStore::Examine(const Address& address) {
  v1::ExamineRequest request;
  ToWire(address, *request.mutable_address());
  RecoverableRecords recoverable;
  const auto records = [](const v1::Records& in) {
    return in.records().empty() ? std::vector<Record>() : FromWire(in);
  };
  WK_RETURN_IF_ERROR(client_->ReadAll(
      &v1::Upkeep::Stub::Examine, request, {}, RpcClient::kLongCall,
      [&](const v1::ExamineResponse& response) -> absl::Status {
        recoverable.revision = FromWire(response.revision());
        recoverable.earlier_until = WallTimeOf(response.earlier_until_unix_micros());
        WK_ASSIGN_OR_RETURN(recoverable.records, records(response.whole()));
        WK_ASSIGN_OR_RETURN(recoverable.earlier, records(response.earlier()));
        WK_ASSIGN_OR_RETURN(const std::vector<Record> lost, records(response.lost()));
        for (const Record& record : lost) recoverable.lost.push_back(record.id);
        return absl::OkStatus();
      }));
  return recoverable;
}

absl::StatusOr<Settings> RemoteStore::ReadSettings() {
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&v1::Upkeep::Stub::ReadSettings,
                                                               v1::ReadSettingsRequest()));
  return FromWire(response.settings());
}

absl::Status RemoteStore::RestoreSettings(const Settings& settings) {
  v1::RestoreSettingsRequest request;
  ToWire(settings, *request.mutable_settings());
  return client_->Repeatable(&v1::Upkeep::Stub::RestoreSettings, request).status();
}

absl::Status RemoteStore::NoteRepository(uint64_t place) {
  v1::NoteRepositoryRequest request;
  request.set_place(place);
  return client_->Once(&v1::Upkeep::Stub::NoteRepository, request).status();
}

absl::Status RemoteStore::NoteOutcome(const Outcome& outcome) {
  v1::NoteOutcomeRequest request;
  ToWire(outcome, *request.mutable_outcome());
  return client_->Once(&v1::Upkeep::Stub::NoteOutcome, request).status();
}

absl::StatusOr<Health> RemoteStore::DescribeHealth() {
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&v1::Upkeep::Stub::DescribeHealth,
                                                               v1::DescribeHealthRequest()));
  Health health{response.stored_bytes()};
  for (const v1::Outcome& each : response.outcomes()) health.outcomes.push_back(FromWire(each));
  return health;
}

absl::StatusOr<TokenInfo> RemoteStore::DescribeCaller() {
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&v1::Tokens::Stub::DescribeCaller,
                                                               v1::DescribeCallerRequest()));
  return TokenInfo{response.token(), static_cast<Role>(response.role()), 0,
                   FromWire(response.access())};
}

absl::StatusOr<FoundPlayers> RemoteStore::FindPlayersAsOf(Revision as_of,
                                                          const PlayerQuery& query) {
  v1::FindPlayersRequest request;
  request.set_player(Printable(query.player));
  request.set_group(Printable(query.group));
  ToWire(as_of, *request.mutable_as_of());
  WK_ASSIGN_OR_RETURN(const auto response, client_->Once(&v1::Upkeep::Stub::FindPlayers, request,
                                                         {}, RpcClient::kLongCall));
  WK_ASSIGN_OR_RETURN(std::vector<Address> players, FromWire(response.players()));
  return FoundPlayers{std::move(players), response.unread()};
}

absl::StatusOr<Ranking> RemoteStore::RankHolders(const RankQuery& query,
                                                 const std::stop_token& stop) {
  v1::RankHoldersRequest request;
  ToWire(query.scope, *request.mutable_scope());
  request.set_pattern(Printable(query.pattern));
  request.set_limit(query.limit);
  ToWire(query.as_of, *request.mutable_as_of());
  WK_ASSIGN_OR_RETURN(const auto response, client_->Once(&v1::Upkeep::Stub::RankHolders, request,
                                                         stop, RpcClient::kLongCall));
  return FromWire(response);
}

}  // namespace worldkeep
