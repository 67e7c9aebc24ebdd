#include "worldkeep/ecs/plugin.h"

#include <algorithm>

#include "ecs/ordering.h"
#include "util/errors.h"

namespace worldkeep::detail {

absl::StatusOr<std::vector<size_t>> OrderPlugins(const std::vector<PluginManifest>& manifests) {
  std::vector<OrderNode> nodes;
  for (const auto& [name, dependencies] : manifests) {
    if (std::ranges::count(manifests, name, &PluginManifest::name) > 1) {
      return Exists("two plugins are called {}", name);
    }
    OrderNode& node = nodes.emplace_back(OrderNode{name});
    for (const std::string& needed : dependencies) {
      const auto found = std::ranges::find(manifests, needed, &PluginManifest::name);
      if (found == manifests.end())
        return NotFound("plugin {} needs {}, which is missing", name, needed);
      node.after.push_back(found - manifests.begin());
    }
  }
  auto order = Order(nodes);
  WK_RETURN_IF_ERROR(At("plugins", order.status()));
  return order;
}

}  // namespace worldkeep::detail
