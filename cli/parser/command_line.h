// The worldkeep command.
#pragma once

namespace worldkeep::cli {

// Returns the exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.
int Run(int argc, char** argv);

}  // namespace worldkeep::cli
