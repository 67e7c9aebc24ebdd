// The engine of the node that leads.
#pragma once

#include "worldkeep/storage/engines/mongodb/lead.h"
#include "worldkeep/storage/engines/mongodb_engine.h"

namespace worldkeep::mongodb {

absl::StatusOr<std::unique_ptr<Engine>> StartLeading(std::shared_ptr<Term> term,
                                                     const MongoDbOptions& options);

}  // namespace worldkeep::mongodb
