// Follows the words of a command line through the declared commands, for hints and completion.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/parser/command_node.h"

namespace worldkeep::cli {

// Fails, with a hint, on the first word that is neither a command nor a flag where it stands.
absl::Status CheckSpelling(const CommandNode& program, const std::vector<std::string>& words);

// What the last word, which is unfinished, may become. None where any text or a file belongs.
std::vector<std::string> Candidates(const CommandNode& program, std::vector<std::string> words);

}  // namespace worldkeep::cli
