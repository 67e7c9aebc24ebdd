// What a person's version of a stored document must pass.
#pragma once

#include "cli/commands/edit/subject.h"

namespace worldkeep::cli {

// Gives each number of `edited` the type that it has in `stored`, if it fits: tools that rewrite
// JSON turn 20.0 into 20. Fails where a key is repeated, or one kind of value has become another.
absl::Status KeepTypes(const Document& stored, Document& edited);

// Whether it is a holder, is still the same player or entity, and has no built-in component that is
// newly unreadable. `stored` is empty for a new one.
absl::Status CheckHolder(const Subject& subject, const Document& stored, Document& edited);

}  // namespace worldkeep::cli
