// A letter waits for whoever has a column: it is a message, or an entity that could not be added to
// the column at once. It is stored as a resource of the world, whose name says where it is bound.
#pragma once

#include <optional>
#include <string_view>

#include "worldkeep/chunks/address.h"

namespace worldkeep {

struct Letter {
  enum class Kind : uint8_t { kEntity, kMessage };

  ColumnPos column;
  Kind kind;
};

// The names that one process makes sort in the order in which it made them.
Address NewLetter(const Address& column, Letter::Kind kind);
// None for any other resource.
std::optional<Letter> LetterOf(std::string_view resource_name);

}  // namespace worldkeep
