#include "world/objects/tick_recorder.h"

#include <algorithm>
#include <functional>

namespace worldkeep {
namespace {

template <class T, class Key = std::identity>
void SortOut(std::vector<T>& list, Key key = {}) {
  std::ranges::sort(list, {}, key);
  list.erase(std::ranges::unique(list, {}, key).begin(), list.end());
}

void Tidy(EntityChanges& changes) {
  using Changed = EntityChanges::Changed;
  using Removed = EntityChanges::Removed;
  SortOut(changes.added);
  SortOut(changes.removed, &Removed::ref);
  SortOut(changes.changed, [](const Changed& each) { return std::pair(each.ref, each.component); });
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
  tidy_ = false;
}

const TickChanges& TickRecorder::last() {
  if (std::exchange(tidy_, true)) return last_;
  SortOut(last_.unloaded);
  SortOut(last_.loaded);
  SortOut(last_.cells);
  SortOut(last_.sections);
  SortOut(last_.block_entities);
  SortOut(last_.resources);
  Tidy(last_.entities);
  Tidy(last_.remote);
  return last_;
}

}  // namespace worldkeep
