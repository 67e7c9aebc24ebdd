// The command that prints the scripts for completion in a shell.
#pragma once

#include "cli/parser/command.h"

namespace worldkeep::cli {

void DeclareCompletion(const Command& program);

}  // namespace worldkeep::cli
