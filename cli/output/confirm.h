// Asking before something is removed or overwritten.
#pragma once

#include <string>
#include <string_view>

#include "cli/output/output.h"

namespace worldkeep::cli {

// Shows the preview, then asks on a terminal and refuses elsewhere. `action` completes
// "This will ...".
absl::Status Confirm(std::string_view action, const CommandResult& preview = {});

// For a file that a command is about to write: as Confirm, if it exists and `agreed` is false.
absl::Status ConfirmOverwrite(const std::string& path, bool agreed);

}  // namespace worldkeep::cli
