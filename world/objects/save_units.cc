#include "world/objects/save_units.h"

#include <algorithm>

namespace worldkeep {

SaveUnit& SaveUnits::Add(SaveUnit::Kind kind) {
  ++last_id_;
  if (kind == SaveUnit::Kind::kSentLetter) ++sent_letters_;
  return all_.emplace(last_id_, SaveUnit{last_id_, kind}).first->second;
}

void SaveUnits::Erase(SaveUnit& unit) {
  if (unit.kind == SaveUnit::Kind::kSentLetter) --sent_letters_;
  const UnitId id = unit.id;
  all_.erase(id);
}

SaveUnit* SaveUnits::Find(UnitId id) {
  const auto found = all_.find(id);
  return found == all_.end() ? nullptr : &found->second;
}

void SaveUnits::Bind(SaveUnit& unit, detail::AnyRef ref) {
  if (ref.index >= by_slot_.size()) by_slot_.resize(ref.index + 1);
  by_slot_[ref.index] = &unit;
  unit.ref = ref;
  unit.pending.reset();
}

void SaveUnits::Unbind(SaveUnit& unit) { by_slot_[std::exchange(unit.ref, {}).index] = nullptr; }

std::vector<SaveUnit*> SaveUnits::Dirty() {
  std::ranges::sort(dirty_);
  dirty_.erase(std::unique(dirty_.begin(), dirty_.end()), dirty_.end());
  std::vector<SaveUnit*> dirty;
  dirty.reserve(dirty_.size());
  for (const UnitId id : std::exchange(dirty_, {})) {
    SaveUnit* unit = Find(id);
    if (unit == nullptr || !unit->dirty) continue;
    dirty.push_back(unit);
    dirty_.push_back(id);
  }
  return dirty;
}

}  // namespace worldkeep
