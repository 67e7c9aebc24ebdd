// Which slots of a store have changed. It has two readers: indexes call Look whenever they are
// queried, and saving calls Take once a tick. Look hides nothing from the next Take, so a write
// through a pointer obtained before a Look is still saved.
#pragma once

#include <cstdint>
#include <vector>

namespace worldkeep::detail {

class ChangeLog {
 public:
  void AddSlot() { flags_.push_back(0); }

  void Mark(uint32_t slot) {
    const uint8_t flags = flags_[slot];
    if ((flags & kFresh) != 0 && (flags & kChanged) != 0) return;
    flags_[slot] = flags | kFresh | kChanged;
    if ((flags & kFresh) == 0) fresh_.push_back(slot);
  }
  void Forget(uint32_t slot) { flags_[slot] &= ~kChanged; }
  bool IsMarked(uint32_t slot) const { return (flags_[slot] & kChanged) != 0; }

  // The slots marked since the last look or take.
  std::vector<uint32_t> Look();
  // Those marked since the last take.
  std::vector<uint32_t> Take();

 private:
  static constexpr uint8_t kChanged = 1;
  static constexpr uint8_t kFresh = 2;  // listed in fresh_
  static constexpr uint8_t kSeen = 4;   // listed in seen_

  std::vector<uint8_t> flags_;
  std::vector<uint32_t> fresh_;
  std::vector<uint32_t> seen_;
};

}  // namespace worldkeep::detail
