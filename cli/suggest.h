// What a mistyped name may have been meant to be.
#pragma once

#include <string>
#include <vector>

namespace worldkeep::cli {

// `; did you mean "NAME"?`, with up to three names, or nothing if none is near.
std::string DidYouMean(const std::string& typed, const std::vector<std::string>& names);

}  // namespace worldkeep::cli
