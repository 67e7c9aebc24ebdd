// Component definitions as a game publishes them, for storage to check commits against.
#pragma once

#include <string>
#include <vector>

#include "records/grant.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {

struct PublishedComponent {
  std::string game;
  bool of_chunks = false;  // else of entities and players
  std::string name;
  // What DataCodec takes. Empty to withdraw all of this game's versions.
  Document definition{};
  Grant access{};  // where it applies: the grant of the token that published it

  friend bool operator==(const PublishedComponent&, const PublishedComponent&) = default;
};

// As definitions and backups store it.
Codec<Grant> GrantCodec();

// Takes the definitions of the component's name. Fails if some are of its version, and none of
// those accepts it.
absl::Status CheckByDefinitions(const std::vector<Codec<Document>>& definitions,
                                const Value& component);

// Of the saved components that are not built in.
std::vector<PublishedComponent> DefinitionsOf(const Schema& schema, const std::string& game);

}  // namespace worldkeep
