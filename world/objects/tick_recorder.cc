#include "world/objects/tick_recorder.h"

#include <algorithm>
#include <functional>

namespace worldkeep {
namespace {

template <class T, class Key = std::identity>
void SortUnique(std::vector<T>& list, Key key = {}) {
  std::ranges::sort(list, {}, key);
  list.erase(std::ranges::unique(list, {}, key).begin(), list.end());
}

void Normalize(EntityChanges& changes) {
  using Changed = EntityChanges::Changed;
  using Removed = EntityChanges::Removed;
  SortUnique(changes.added);
  SortUnique(changes.removed, &Removed::ref);
  SortUnique(changes.changed,
             [](const Changed& each) { return std::pair(each.ref, each.component); });
  const std::vector<Ref<EntityStore>> added = changes.added;
  const auto came = [&](Ref<EntityStore> ref) { return std::ranges::binary_search(added, ref); };
  const auto went = [&](Ref<EntityStore> ref) {
    return std::ranges::binary_search(changes.removed, ref, {}, &Removed::ref);
  };
  std::erase_if(changes.changed,
                [&](const Changed& each) { return came(each.ref) || went(each.ref); });
  std::erase_if(changes.added, went);
  std::erase_if(changes.removed, [&](const Removed& each) { return came(each.ref); });
}

}  // namespace

void TickRecorder::Unloaded(ColumnPos position) {
  if (std::erase(next_.loaded, position) == 0) next_.unloaded.push_back(position);
}

void TickRecorder::EndTick() {
  last_ = std::exchange(next_, {});
  next_.entities.changed.reserve(last_.entities.changed.size());
  last_normalized_ = false;
}

const TickChanges& TickRecorder::last() {
  if (std::exchange(last_normalized_, true)) return last_;
  SortUnique(last_.unloaded);
  SortUnique(last_.loaded);
  SortUnique(last_.cells);
  SortUnique(last_.sections);
  SortUnique(last_.block_entities);
  SortUnique(last_.resources);
  Normalize(last_.entities);
  Normalize(last_.remote);
  return last_;
}

}  // namespace worldkeep
