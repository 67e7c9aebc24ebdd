// Luanti's files of `key = value` lines.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace worldkeep::luanti {

inline constexpr const char* kWorldSettings = "world.mt";

// Of a key that is repeated, the last. Those in groups are left out.
std::map<std::string, std::string> ParseSettings(std::string_view text);

// A world.mt whose map is in map.sqlite. It is the same text if it says so already.
std::string WithSqliteMap(std::string_view text);

}  // namespace worldkeep::luanti
