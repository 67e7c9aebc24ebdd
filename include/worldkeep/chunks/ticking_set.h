// The cells of a section that tick. Many threads may read it, or one may change it.
#pragma once

#include <cstdint>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/codec.h"

namespace worldkeep {

class TickingSet {
 public:
  static constexpr size_t kBytes = kSectionCells / 8;

  // Cell i is bit i & 7 of byte i >> 3. There are kBytes, or none if no cell ticks.
  static absl::StatusOr<TickingSet> FromBytes(Bytes bits);
  static Codec<TickingSet> MakeCodec();

  bool Contains(int cell) const { return size_ > 0 && (bits_[cell >> 3] >> (cell & 7) & 1) != 0; }
  // Returns whether that changed anything.
  bool Set(int cell, bool ticking);

  // In rising order.
  std::vector<uint16_t> Cells() const;

  int size() const { return size_; }
  const Bytes& bytes() const { return bits_; }

 private:
  Bytes bits_;
  int size_ = 0;
};

}  // namespace worldkeep
