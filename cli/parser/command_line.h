// Parses the command line, and runs the command that it names.
#pragma once

#include <vector>

#include "cli/parser/command.h"

namespace worldkeep::cli {

// Each adds commands to the program.
using Declarations = std::vector<void (*)(const Command& program)>;

// Returns the exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.
int Run(int argc, char** argv, const Declarations& declarations);

}  // namespace worldkeep::cli
