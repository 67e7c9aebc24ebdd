// The engine of the node that leads.
#pragma once

#include "storage/engines/mongodb/election.h"
#include "storage/engines/mongodb_engine.h"

namespace worldkeep::mongodb {

absl::StatusOr<std::unique_ptr<Engine>> StartLeading(std::shared_ptr<Term> term,
                                                     const MongoDbOptions& options);

}  // namespace worldkeep::mongodb
