#include "cli/suggest.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"

namespace worldkeep::cli {
namespace {

// The fewest letters to add, remove, replace or swap.
size_t Distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> steps(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t k = 0; k <= b.size(); ++k) {
      size_t& here = steps[i][k] = i + k;
      if (i == 0 || k == 0) continue;
      here = std::min({steps[i - 1][k] + 1, steps[i][k - 1] + 1,
                       steps[i - 1][k - 1] + (a[i - 1] == b[k - 1] ? 0 : 1)});
      if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
        here = std::min(here, steps[i - 2][k - 2] + 1);
    }
  }
  return steps.back().back();
}

}  // namespace

std::string DidYouMean(const std::string& typed, const std::vector<std::string>& names) {
  constexpr size_t kShown = 3;
  constexpr size_t kLongest = 300;
  const std::string wanted = absl::AsciiStrToLower(typed.substr(0, kLongest));
  const size_t allowed = std::clamp<size_t>(wanted.size() / 3, 1, 3);
  std::set<std::tuple<size_t, size_t, std::string>> near;
  for (const std::string& name : names) {
    const std::string lower = absl::AsciiStrToLower(name.substr(0, kLongest));
    const bool comparable =
        std::max(lower.size(), wanted.size()) - std::min(lower.size(), wanted.size()) <= allowed;
    const size_t distance = comparable ? Distance(wanted, lower) : allowed + 1;
    if (name != typed &&
        (distance <= allowed || (wanted.size() > 2 && lower.find(wanted) != std::string::npos)))
      near.emplace(std::min(distance, allowed + 1), name.size(), name);
  }
  std::vector<std::string> best;
  for (const auto& [distance, size, name] : near) {
    if (best.size() < kShown && distance == std::get<0>(*near.begin())) best.push_back(name);
  }
  return best.empty() ? "" : fmt::format("; did you mean \"{}\"?", fmt::join(best, "\" or \""));
}

}  // namespace worldkeep::cli
