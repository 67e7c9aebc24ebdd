// Completion in shells.
#pragma once

#include <optional>
#include <string>

namespace worldkeep::cli {

// None for a shell that it does not know. The script asks `worldkeep __complete WORD...`, whose
// last word is the unfinished one, for the candidates, and offers files if there are none.
std::optional<std::string> CompletionScript(const std::string& shell);

}  // namespace worldkeep::cli
