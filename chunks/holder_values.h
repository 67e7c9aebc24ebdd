// Looking at the values of a holder, also inside components that nobody knows.
#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "chunks/column_access.h"

namespace worldkeep {

// Each value in a holder, with its path from the components down, but none of the holders in it and
// no cells.
void ForEachValue(const HolderLocation& spot,
                  absl::FunctionRef<void(const std::string& path, const Value&)> visit);

struct Stack {
  std::string id;
  int64_t quantity = 0;
};
// None unless it has an Id and a Quantity.
std::optional<Stack> StackIn(const Value& value);

// What a person would call an entity: its role, name, item or model.
std::string LabelOf(Document& holder);

// A shell pattern, in any case.
bool Matches(const std::string& pattern, const std::string& name);
// The same, but that a block's name stands for its states too.
bool MatchesBlock(const std::string& pattern, const std::string& name);

}  // namespace worldkeep
