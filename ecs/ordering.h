// Puts systems or plugins in an order that meets their dependencies.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep {

struct OrderNode {
  std::string name;
  // Of the nodes that are free to go next, the lowest rank does, and then the lowest index.
  std::pair<int, int> rank{};
  std::vector<size_t> after{};
};

// Returns the indices of the nodes. A cycle fails as "a cycle: A before B before A".
absl::StatusOr<std::vector<size_t>> Order(const std::vector<OrderNode>& nodes);

}  // namespace worldkeep
