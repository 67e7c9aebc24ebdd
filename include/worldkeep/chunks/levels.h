// A value from 0 to 15 for each cell of a section. Many threads may read it, or one may change it.
#pragma once

#include <cstdint>

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

class Levels {
 public:
  static constexpr uint8_t kMax = 15;

  // A byte for each cell, or none if all are 0.
  static absl::StatusOr<Levels> FromBytes(Bytes cells);
  static Codec<Levels> MakeCodec();

  uint8_t Get(int cell) const { return cells_.empty() ? 0 : cells_[cell]; }
  // A level above kMax is stored as kMax.
  void Set(int cell, uint8_t level);

  const Bytes& bytes() const { return cells_; }

 private:
  Bytes cells_;
};

}  // namespace worldkeep
