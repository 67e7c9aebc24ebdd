// get, put, set and unset, for players, entities, block entities and resources alike.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/commands/edit/subject.h"
#include "cli/parser/command.h"

namespace worldkeep::cli {

struct EditFlags : SubjectFlags, ChangeFlags {
  std::string path;  // of the file for `put`, and of the value for `set` and `unset`
  std::optional<std::string> value;
};

// Adds the four commands to a family. `example` has {} for a command's name, `change` is a path and
// a value for the examples, and `identify` adds the arguments that name the subject.
void AddEditing(const Command& family, EditFlags& flags, const char* noun,
                const std::string& example, const std::string& change,
                const std::function<void(Command&)>& identify);

}  // namespace worldkeep::cli
