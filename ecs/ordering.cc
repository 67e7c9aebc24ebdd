#include "ecs/ordering.h"

#include <algorithm>
#include <set>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

// Each node that still waits depends on another that does, so following them finds a cycle.
std::string NameCycle(const std::vector<OrderNode>& nodes, const std::vector<size_t>& waits) {
  const auto waiting = [&](size_t node) { return waits[node] > 0; };
  size_t node = 0;
  while (!waiting(node)) ++node;
  std::vector<size_t> path;
  while (std::ranges::find(path, node) == path.end()) {
    path.push_back(node);
    node = *std::ranges::find_if(nodes[node].after, waiting);
  }
  std::string text = nodes[node].name;
  for (size_t last = node; !path.empty(); path.pop_back()) {
    const std::string& name = nodes[path.back()].name;
    const bool closes = path.back() == node;
    // The two ends of a group have one name.
    if (name != nodes[last].name || (closes && text == name)) text += " before " + name;
    if (closes) break;
    last = path.back();
  }
  return Printable(text);
}

}  // namespace

absl::StatusOr<std::vector<size_t>> Order(const std::vector<OrderNode>& nodes) {
  std::vector<size_t> waits(nodes.size());
  std::vector<std::vector<size_t>> followers(nodes.size());
  std::set<std::pair<std::pair<int, int>, size_t>> free;
  for (size_t i = 0; i < nodes.size(); ++i) {
    waits[i] = nodes[i].after.size();
    for (const size_t earlier : nodes[i].after) followers[earlier].push_back(i);
    if (waits[i] == 0) free.emplace(nodes[i].rank, i);
  }
  std::vector<size_t> order;
  while (!free.empty()) {
    order.push_back(free.extract(free.begin()).value().second);
    for (const size_t follower : followers[order.back()]) {
      if (--waits[follower] == 0) free.emplace(nodes[follower].rank, follower);
    }
  }
  if (order.size() < nodes.size()) return Invalid("a cycle: {}", NameCycle(nodes, waits));
  return order;
}

}  // namespace worldkeep
