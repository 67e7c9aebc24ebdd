// Answering ListWorlds.
#pragma once

#include "records/record_reader.h"
#include "worldkeep/proto/worlds.pb.h"

namespace worldkeep {

absl::Status FillWorlds(const UniverseInfo& universe, const v1::ListWorldsRequest& request,
                        v1::ListWorldsResponse& response);

}  // namespace worldkeep
