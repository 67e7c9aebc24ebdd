// The worlds and groups that a token is limited to.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace worldkeep {

// A name that ends in * stands for all that begin so. With both lists empty there is no limit.
struct Grant {
  std::vector<std::string> worlds{};
  std::vector<std::string> groups{};

  bool limited() const { return !worlds.empty() || !groups.empty(); }

  bool Has(bool world, std::string_view name) const {
    return !limited() || std::ranges::any_of(world ? worlds : groups, [&](std::string_view each) {
      return each.ends_with('*') ? name.starts_with(each.substr(0, each.size() - 1)) : name == each;
    });
  }

  friend bool operator==(const Grant&, const Grant&) = default;
};

}  // namespace worldkeep
