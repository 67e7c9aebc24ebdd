// As wire.h, for the messages of admin.proto.
#pragma once

#include "records/history_calls.h"
#include "wire/wire.h"
#include "worldkeep/proto/admin.pb.h"

namespace worldkeep {

void ToWire(const TokenInfo& token, v1::ListTokensResponse::Token& out);
TokenInfo FromWire(const v1::ListTokensResponse::Token& in);

void ToWire(const Settings& settings, v1::Settings& out);
Settings FromWire(const v1::Settings& in);

void ToWire(const Outcome& outcome, v1::Outcome& out);
Outcome FromWire(const v1::Outcome& in);

void ToWire(const Ranking& ranking, v1::RankHoldersResponse& out);
absl::StatusOr<Ranking> FromWire(const v1::RankHoldersResponse& in);

}  // namespace worldkeep
