// The 32,768 cells of a section, each holding one of a few keys. Many threads may read a palette,
// or one may change it. `cell` is always an IndexInSection.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// The name of air, and of no fluid.
inline constexpr const char* kEmpty = "Empty";

// Of a block, a fluid, a world or a group.
inline constexpr size_t kMaxNameBytes = 255;

// Key is std::string, uint16_t or uint8_t. Every cell starts as "Empty" or 0.
template <class Key>
class Palette {
 public:
  struct Entry {
    uint16_t id = 0;
    Key key{};
  };

  // All that is stored. Until a cell changes, ids, order and unused entries stay as they came.
  struct Layout {
    // Empty if every cell has the default key.
    std::vector<Entry> entries;
    // The low byte of each cell's id, then the high byte of each if any is set. Empty if every
    // cell has the id `fill`.
    Bytes cells;
    uint16_t fill = 0;
    // The width of an id in the file that this came from, if wider than the ids need; else 0.
    uint8_t bits = 0;
  };

  // Fails on a repeated id, a cell whose id has no entry, or a name beyond kMaxNameBytes.
  static absl::StatusOr<Palette> FromLayout(Layout layout);
  static Codec<Palette> MakeCodec();

  // Valid until the palette changes.
  const Key& Get(int cell) const;
  void Set(int cell, Key key);
  void Fill(Key key);

  // The position in layout().entries of the cell's entry. There must be entries.
  size_t EntryAt(int cell) const { return position_of_id_[IdAt(cell)]; }
  // How many cells use each of layout().entries.
  std::vector<int> Counts() const;

  const Layout& layout() const { return layout_; }

 private:
  static constexpr uint16_t kNoEntry = UINT16_MAX;

  uint16_t IdAt(int cell) const {
    const Bytes& cells = layout_.cells;
    if (cells.empty()) return layout_.fill;
    return cells[cell] | (cells.size() > kSectionCells ? cells[kSectionCells + cell] << 8 : 0);
  }

  absl::Status IndexEntries();
  void PrepareForChanges();
  uint16_t AddEntry(Key key);
  void RemoveEntry(size_t position);

  Layout layout_;
  std::vector<uint16_t> position_of_id_;

  // Built by the first change, so that a section that is only read never pays for them.
  std::vector<int> counts_;
  std::unordered_map<Key, uint16_t> id_of_key_;
  uint16_t lowest_free_id_ = 0;  // no id below it is free
};

extern template class Palette<std::string>;
extern template class Palette<uint16_t>;
extern template class Palette<uint8_t>;

}  // namespace worldkeep
