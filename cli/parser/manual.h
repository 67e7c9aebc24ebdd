// The manual page worldkeep(1).
#pragma once

#include <string>

#include "cli/parser/command_node.h"

namespace worldkeep::cli {

// As roff with the man macros. It has no date, so the same declarations give the same bytes.
std::string ManualPage(const CommandNode& program, const std::string& version);

}  // namespace worldkeep::cli
