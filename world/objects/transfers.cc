#include "world/objects/transfers.h"

namespace worldkeep {

void Transfers::Link(const std::vector<Touch>& touches) {
  for (const Touch& touch : touches) {
    if (touch == touches.front()) continue;
    links_[touches.front()].insert(touch);
    links_[touch].insert(touches.front());
  }
}

std::vector<Touch> Transfers::TouchesOf(UnitId unit) const {
  std::vector<Touch> touches;
  for (auto each = First(unit), end = First(unit + 1); each != end; ++each)
    touches.push_back(each->first);
  return touches;
}

std::vector<UnitId> Transfers::PartnersOf(UnitId unit) const {
  std::vector<UnitId> partners;
  for (auto each = First(unit), end = First(unit + 1); each != end; ++each) {
    for (const Touch& other : each->second) {
      if (other.unit != unit && (partners.empty() || partners.back() != other.unit))
        partners.push_back(other.unit);
    }
  }
  return partners;
}

void Transfers::MoveTo(Transfers& other, UnitId unit) {
  for (const Touch& touch : TouchesOf(unit))
    other.links_[touch].merge(links_.extract(touch).mapped());
}

void Transfers::AddOverlapping(const Touch& touch, std::vector<Touch>& touches) const {
  using Part = Touch::Part;
  if (touch.part == Part::kTie) return;
  const auto add_if_linked = [&](const Touch& other) {
    if (links_.contains(other)) touches.push_back(other);
  };
  add_if_linked({touch.unit, Part::kAll});
  const Touch whole{touch.unit, touch.part, touch.key};
  // A section's components have its cells in them.
  if (touch.component != nullptr && touch.part != Part::kSection) return add_if_linked(whole);
  if (touch.part != Part::kCell) {
    for (const Touch& other : TouchesOf(touch.unit)) touches.push_back(other);
    return;
  }
  for (auto each = links_.lower_bound(whole);
       each != links_.end() && Touch{each->first.unit, each->first.part, each->first.key} == whole;
       ++each)
    touches.push_back(each->first);
}

std::set<Touch> Transfers::Reach(std::vector<Touch> touches) const {
  std::set<Touch> reached;
  while (!touches.empty()) {
    const Touch touch = touches.back();
    touches.pop_back();
    if (!reached.insert(touch).second) continue;
    AddOverlapping(touch, touches);
    if (const auto linked = links_.find(touch); linked != links_.end())
      touches.insert(touches.end(), linked->second.begin(), linked->second.end());
  }
  return reached;
}

void Transfers::Forget(const std::set<Touch>& touches) {
  for (const Touch& touch : touches) links_.erase(touch);
}

}  // namespace worldkeep
