// Parses the command line, and runs the command that it names.
#pragma once

#include <initializer_list>

#include "cli/parser/command.h"

namespace worldkeep::cli {

// Each adds commands to the program.
using Declarations = std::initializer_list<void (*)(const Command& program)>;

// Returns the exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.
int Run(int argc, char** argv, Declarations declarations);

}  // namespace worldkeep::cli
