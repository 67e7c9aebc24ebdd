// The files of the page, which the build puts into the program.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace worldkeep::console {

// By name.
std::map<std::string, std::string_view> PageFiles();

}  // namespace worldkeep::console
