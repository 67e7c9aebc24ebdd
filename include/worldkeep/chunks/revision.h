// A point in the life of a universe. Each commit that changes anything makes the next one.
#pragma once

#include <cstdint>

namespace worldkeep {

// The default, all zero, stands for "there was nothing to read".
struct Revision {
  // Random, and chosen when the universe is made, so that the number of another universe is never
  // taken for one of this.
  uint64_t epoch = 0;
  uint64_t number = 0;

  friend bool operator==(const Revision&, const Revision&) = default;
};

}  // namespace worldkeep
