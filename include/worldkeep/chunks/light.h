// The computed light of a section. Many threads may read it, or one may change it.
//
// A value has red in bits 0-3, green in 4-7, blue in 8-11 and sky in 12-15.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/codec.h"

namespace worldkeep {

class Light {
 public:
  struct Layout {
    // Empty if there is no light. A node is a mask byte, then for each eighth of its range of
    // cells: a node if the mask has that bit, else a big-endian value.
    Bytes tree;
    // The value of `change_counter` when the tree was computed.
    uint16_t change_id = 0;
    uint16_t change_counter = 0;
  };

  static absl::StatusOr<Light> FromLayout(Layout layout);
  static Codec<Light> MakeCodec();

  // Whether there is light, and the section has not changed since it was computed.
  bool current() const {
    return !layout_.tree.empty() && layout_.change_id == layout_.change_counter;
  }

  // One for each cell, current or not; all 0 if there is no light.
  std::vector<uint16_t> Values() const;
  uint16_t Get(int cell) const;
  void SetValues(std::span<const uint16_t, kSectionCells> values);
  // Drops the light, so that the game computes it again. The game goes by the counter alone, so
  // this also changes a section that has no light.
  void Invalidate();
  // Whether that has been done.
  bool dropped() const {
    return layout_.tree.empty() && layout_.change_id != layout_.change_counter;
  }

  const Layout& layout() const { return layout_; }

 private:
  Layout layout_;
};

}  // namespace worldkeep
