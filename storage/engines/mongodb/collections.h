// Where keys lie in MongoDB. docs/formats.md has the documents.
#pragma once

#include "storage/engines/mongodb/connection.h"
#include "storage/engines/mongodb_engine.h"

namespace worldkeep::mongodb {

inline constexpr const char* kElectionCollection = "lead";
inline constexpr const char* kStagedCollection = "staged";

// MongoDB sorts binary values by their length first, so keys are stored in hexadecimal.
std::string ToId(std::string_view key);
std::string FromId(std::string_view id);

const char* CollectionOf(std::string_view key);
// The shard key.
std::string PlaceOf(std::string_view key, const MongoDbOptions& options);

// The command that updates the document of the election collection that `query` matches.
Bson ElectionUpdate(const Bson& query, const Bson& update);

// Checks the format, and raises an earlier one. With `create`, a database that is empty gets its
// collections.
absl::Status PrepareCollections(Connection& connection, bool create);

}  // namespace worldkeep::mongodb
