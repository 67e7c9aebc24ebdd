#include "wire/admin_wire.h"

#include "util/text.h"
#include "wire/history_wire.h"

namespace worldkeep {

void ToWire(const TokenInfo& token, v1::ListTokensResponse::Token& out) {
  out.set_name(token.name);
  out.set_role(static_cast<v1::Role>(token.role));
  out.set_created_unix_micros(token.created_unix_seconds * 1'000'000);
  if (token.access.limited()) ToWire(token.access, *out.mutable_access());
}

TokenInfo FromWire(const v1::ListTokensResponse::Token& in) {
  return {in.name(),
          static_cast<Role>(v1::Role_IsValid(in.role()) ? in.role() : v1::ROLE_UNSPECIFIED),
          in.created_unix_micros() / 1'000'000, FromWire(in.access())};
}

void ToWire(const Settings& settings, v1::Settings& out) {
  out.set_universe(settings.universe);
  ToWire(settings.limits, *out.mutable_limits());
  for (const auto& [hash, token] : settings.tokens) ToWire(token, (*out.mutable_tokens())[hash]);
  out.mutable_repositories()->Add(settings.repositories.begin(), settings.repositories.end());
  out.set_restoring(settings.restoring);
}

Settings FromWire(const v1::Settings& in) {
  Settings settings{in.universe(),
                    FromWire(in.limits()),
                    {},
                    {in.repositories().begin(), in.repositories().end()},
                    in.restoring()};
  for (const auto& token : in.tokens()) settings.tokens[token.first] = FromWire(token.second);
  return settings;
}

void ToWire(const Outcome& outcome, v1::Outcome& out) {
  out.set_task(static_cast<v1::Outcome::Task>(outcome.task));
  out.set_place(Printable(outcome.place));
  out.set_failure(Printable(outcome.failure));
  out.set_left_out(Printable(outcome.left_out));
  out.set_unix_micros(UnixMicros(outcome.time));
  out.set_succeeded_unix_micros(UnixMicros(outcome.succeeded));
}

Outcome FromWire(const v1::Outcome& in) {
  return {static_cast<Outcome::Task>(
              v1::Outcome::Task_IsValid(in.task()) ? in.task() : v1::Outcome::TASK_UNSPECIFIED),
          in.place(),
          in.failure(),
          in.left_out(),
          WallTimeOf(in.unix_micros()),
          WallTimeOf(in.succeeded_unix_micros())};
}

void ToWire(const Ranking& ranking, v1::RankHoldersResponse& out) {
  for (const ItemHolder& each : ranking.holders) {
    auto& holder = *out.add_holders();
    ToWire(each.address, *holder.mutable_address());
    holder.set_kind(each.kind);
    holder.set_name(Printable(each.name));
    if (each.uuid) holder.set_uuid(each.uuid->ToString());
    if (each.position) ToWire(*each.position, *holder.mutable_position());
    holder.set_quantity(each.quantity);
  }
  out.set_holder_count(ranking.holder_count);
  for (const auto& [id, total] : ranking.totals) (*out.mutable_totals())[Printable(id)] = total;
  for (const std::string& place : ranking.unread) out.add_unread_places(Printable(place));
  out.set_unread_count(ranking.unread_count);
}

absl::StatusOr<Ranking> FromWire(const v1::RankHoldersResponse& in) {
  Ranking ranking{{},
                  in.holder_count(),
                  {in.totals().begin(), in.totals().end()},
                  {in.unread_places().begin(), in.unread_places().end()},
                  in.unread_count()};
  for (const auto& each : in.holders()) {
    WK_ASSIGN_OR_RETURN(Address address, FromWire(each.address()));
    ItemHolder& holder = ranking.holders.emplace_back(
        ItemHolder{std::move(address), each.kind(), each.name(), {}, {}, each.quantity()});
    if (const absl::StatusOr<Uuid> uuid = Uuid::Parse(each.uuid()); uuid.ok()) holder.uuid = *uuid;
    if (each.has_position()) holder.position = FromWire(each.position());
  }
  return ranking;
}

}  // namespace worldkeep
