// The calls of admin.proto.
#include "compare/items.h"
#include "compare/past_reader.h"
#include "service/calls/routes.h"
#include "service/handlers/paging.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "util/text.h"
#include "wire/admin_wire.h"
#include "wire/history_wire.h"
#include "wire/wire.h"
#include "worldkeep/proto/admin.pb.h"

namespace worldkeep {
namespace {

// A stream, so that a large object can go in fragments.
absl::Status OnExamine(Call& call, const v1::ExamineRequest& request,
                       v1::ExamineResponse& response) {
  WK_ASSIGN_OR_RETURN(const Address address, FromWire(request.address()));
  WK_ASSIGN_OR_RETURN(RecoverableRecords recoverable, call.universe().RecoverRecords(address));
  if (recoverable.revision != Revision())
    ToWire(recoverable.revision, *response.mutable_revision());
  if (!recoverable.records.empty())
    ToWire(std::move(recoverable.records), *response.mutable_whole());
  for (const RecordId id : recoverable.lost)
    ToWire(std::vector{Record{id, {}}}, *response.mutable_lost());
  if (!recoverable.earlier.empty())
    ToWire(std::move(recoverable.earlier), *response.mutable_earlier());
  response.set_earlier_until_unix_micros(UnixMicros(recoverable.earlier_until));
  return absl::OkStatus();
}

absl::Status OnListPublished(Call& call, const v1::ListPublishedRequest& request,
                             v1::ListPublishedResponse& response) {
  WK_ASSIGN_OR_RETURN(const auto all, call.universe().ListPublished());
  return FillPage(
      all, request.page(), response, *response.mutable_components(),
      [](const PublishedComponent& each, auto& out) { ToWire(each, out); }, size_t{1} << 20);
}

absl::Status OnCheckFiles(Call& call, const v1::CheckFilesRequest& /*request*/,
                          v1::CheckFilesResponse& response) {
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> damaged, call.universe().CheckFiles());
  response.mutable_damaged()->Add(damaged.begin(), damaged.end());
  return absl::OkStatus();
}

absl::Status OnRebuildFiles(Call& call, const v1::RebuildFilesRequest& /*request*/,
                            v1::RebuildFilesResponse& response) {
  WK_ASSIGN_OR_RETURN(const RebuildReport report, call.universe().RebuildFiles());
  response.mutable_kept()->Add(report.kept.begin(), report.kept.end());
  response.set_lost_history(report.lost_history);
  return absl::OkStatus();
}

absl::Status OnRankHolders(Call& call, const v1::RankHoldersRequest& request,
                           v1::RankHoldersResponse& response) {
  WK_ASSIGN_OR_RETURN(const Scope scope, FromWire(request.scope()));
  WK_ASSIGN_OR_RETURN(const UniverseInfo then,
                      call.universe().DescribeAsOf(FromWire(request.as_of())));
  WK_ASSIGN_OR_RETURN(const auto reader,
                      PastReader::Open(call.universe(), When(then.revision.number)));
  WK_ASSIGN_OR_RETURN(const Ranking ranking,
                      worldkeep::RankHolders(*reader, {scope, request.pattern(), request.limit()},
                                             [&call] { return call.cancelled(); }));
  ToWire(ranking, response);
  TrimToFit(response, *response.mutable_holders(),
            [](const auto& holder) { return holder.ByteSizeLong(); });
  return absl::OkStatus();
}

absl::Status OnFindPlayers(Call& call, const v1::FindPlayersRequest& request,
                           v1::FindPlayersResponse& response) {
  WK_ASSIGN_OR_RETURN(FoundPlayers found,
                      call.universe().FindPlayersAsOf(FromWire(request.as_of()),
                                                      {request.player(), request.group()}));
  const Grant& access = call.bearer().access;
  std::erase_if(found.players, [&](const Address& each) { return !access.Has(false, each.owner); });
  ToWire(found.players, *response.mutable_players());
  response.set_unread(Printable(found.unread));
  return absl::OkStatus();
}

absl::Status OnReadSettings(Call& call, const v1::ReadSettingsRequest& /*request*/,
                            v1::ReadSettingsResponse& response) {
  WK_ASSIGN_OR_RETURN(const Settings settings, call.universe().ReadSettings());
  ToWire(settings, *response.mutable_settings());
  return absl::OkStatus();
}

absl::Status OnRestoreSettings(Call& call, const v1::RestoreSettingsRequest& request,
                               v1::RestoreSettingsResponse& /*response*/) {
  const v1::HistoryLimits& limits = request.settings().limits();
  if (!limits.has_max_age_seconds() || !limits.has_max_bytes())
    return Invalid("give both limits; ReadSettings has the present ones");
  return call.universe().RestoreSettings(FromWire(request.settings()));
}

absl::Status OnNoteRepository(Call& call, const v1::NoteRepositoryRequest& request,
                              v1::NoteRepositoryResponse& /*response*/) {
  return call.universe().NoteRepository(request.place());
}

absl::Status OnNoteOutcome(Call& call, const v1::NoteOutcomeRequest& request,
                           v1::NoteOutcomeResponse& /*response*/) {
  const Outcome outcome = FromWire(request.outcome());
  if (outcome.task == Outcome::Task::kImport)
    WK_RETURN_IF_ERROR(call.bearer().Needs(Role::kAdmin, "the outcome of an import"));
  return call.universe().NoteOutcome(outcome);
}

absl::Status OnDescribeHealth(Call& call, const v1::DescribeHealthRequest& /*request*/,
                              v1::DescribeHealthResponse& response) {
  WK_ASSIGN_OR_RETURN(const Health health, call.universe().DescribeHealth());
  response.set_stored_bytes(health.stored_bytes);
  for (const Outcome& each : health.outcomes) ToWire(each, *response.add_outcomes());
  return absl::OkStatus();
}

absl::Status OnDescribeCaller(Call& call, const v1::DescribeCallerRequest& /*request*/,
                              v1::DescribeCallerResponse& response) {
  const Bearer& bearer = call.bearer();
  response.set_token(bearer.client.token);
  response.set_role(static_cast<v1::Role>(bearer.role));
  if (bearer.access.limited()) ToWire(bearer.access, *response.mutable_access());
  return absl::OkStatus();
}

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

void AddAdminRoutes(Routes& routes) {
  routes.Add(Lane::kRead, OnExamine);
  routes.Add(Lane::kRead, OnListPublished);
  routes.Add(Lane::kMaintenance, OnCheckFiles);
  routes.Add(Lane::kMaintenance, OnRebuildFiles);
  routes.Add(Lane::kMaintenance, OnRankHolders);
  routes.Add(Lane::kBulkRead, OnFindPlayers);
  routes.Add(Lane::kRead, OnReadSettings);
  routes.Add(Lane::kWrite, OnRestoreSettings);
  routes.Add(Lane::kWrite, OnNoteRepository);
  routes.Add(Lane::kWrite, OnNoteOutcome);
  routes.Add(Lane::kBulkRead, OnDescribeHealth);
  routes.Add(Lane::kRead, OnDescribeCaller);
  routes.Add(Lane::kWrite, OnCreateToken);
  routes.Add(Lane::kRead, OnListTokens);
  routes.Add(Lane::kWrite, OnRevokeToken);
}

}  // namespace worldkeep
