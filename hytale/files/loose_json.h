// The game's parser takes more than JSON, so a file that was edited by hand can be live in the game
// and malformed to us.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace worldkeep::hytale {

// The text with its bare keys and single quotes in double quotes, and without trailing commas.
// Nothing if it is not one whole object, as after a write that was cut short: no parser takes that.
std::optional<std::string> TightenJson(std::string_view text);

}  // namespace worldkeep::hytale
