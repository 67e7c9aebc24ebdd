// Loads and saves all that is stored, through a game's codecs.
#pragma once

#include <stop_token>

#include "records/record_store.h"
#include "worldkeep/chunks/upgrade.h"

namespace worldkeep {

absl::StatusOr<UpgradeReport> RunUpgrade(RecordStore& store, const Schema& schema,
                                         const std::string& author, const UpgradeOptions& options,
                                         const std::stop_token& stop);

}  // namespace worldkeep
