#include "worldkeep/ecs/detail/change_log.h"

#include <utility>

namespace worldkeep::detail {

std::vector<uint32_t> ChangeLog::Look() {
  std::vector<uint32_t> slots = std::exchange(fresh_, {});
  for (const uint32_t slot : slots) {
    if ((flags_[slot] & kSeen) == 0) seen_.push_back(slot);
    flags_[slot] = (flags_[slot] & kChanged) | kSeen;
  }
  std::erase_if(slots, [this](uint32_t slot) { return !IsMarked(slot); });
  return slots;
}

std::vector<uint32_t> ChangeLog::Take() {
  Look();
  std::vector<uint32_t> slots;
  slots.reserve(seen_.size());
  for (const uint32_t slot : seen_) {
    if (IsMarked(slot)) slots.push_back(slot);
    flags_[slot] = 0;
  }
  seen_.clear();
  return slots;
}

}  // namespace worldkeep::detail
