// A section as Luanti sees it: eight map blocks of 16 x 16 x 16 nodes, any of which may be absent.
// A node's name is the cell's block, `param2` its rotation and `param1` its byte of GameData.
// docs/formats.md has the stored form.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "worldkeep/chunks/schema.h"

namespace worldkeep::luanti {

inline constexpr int kBlockSize = 16;
inline constexpr int kBlockNodes = kBlockSize * kBlockSize * kBlockSize;
inline constexpr int kEighths = 8;
inline constexpr const char* kAir = "air";
inline constexpr const char* kIgnore = "ignore";

constexpr int EighthOfCell(int32_t cell) {
  return (cell >> 4 & 1) | (cell >> 8 & 2) | (cell >> 12 & 4);
}

// The cell of a map block's node, whose index is z * 256 + y * 16 + x.
constexpr int CellOfNode(int eighth, int node) {
  return IndexInSection((eighth & 1) << 4 | (node & 15), (eighth & 4) << 2 | (node >> 4 & 15),
                        (eighth & 2) << 3 | node >> 8);
}
constexpr int NodeOfCell(int32_t cell) {
  return (cell >> 5 & 15) << 8 | (cell >> 10 & 15) << 4 | (cell & 15);
}

// In map blocks.
struct MapPos {
  int32_t x = 0;
  int32_t y = 0;
  int32_t z = 0;

  static constexpr MapPos In(SectionPos section, int eighth) {
    return {2 * section.column.x + (eighth & 1), 2 * section.y + (eighth >> 2),
            2 * section.column.z + (eighth >> 1 & 1)};
  }
  constexpr SectionPos section() const { return {{x >> 1, z >> 1}, y >> 1}; }
  constexpr int eighth() const { return (x & 1) | (z & 1) << 1 | (y & 1) << 2; }
  // Whether map.sqlite has a key for it.
  bool fits() const;

  // "map block 1,0,-2 (nodes from 16 0 -32)".
  std::string ToString() const;

  friend auto operator<=>(const MapPos&, const MapPos&) = default;
};

// What a map block has beside its nodes and their holders.
struct BlockNote {
  static constexpr uint8_t kUnderground = 1;
  static constexpr uint8_t kWorthSending = 2;
  static constexpr uint8_t kNotGenerated = 8;

  uint8_t version = 0;
  uint8_t flags = 0;
  uint16_t lighting = UINT16_MAX;  // a bit for each face whose light is known to be right
  uint32_t timestamp = 0;
  uint8_t metadata_form = 0;
  std::vector<uint16_t> name_order{};   // the ids, as its table lists them
  std::vector<uint16_t> timer_order{};  // their nodes
  // If all that does not give its bytes: those, and a hash of the bytes that it does give.
  std::string original{};
  uint64_t stands_for = 0;

  // Has the game check the light at its faces, when it loads it beside another.
  void DoubtLight();
};

struct Section {
  // Fails on what Luanti cannot hold. Null is a section without map blocks.
  static absl::StatusOr<Section> Decode(const Value& holder);
  Document Encode() const;

  const std::string& NameAt(int cell) const { return names[ids[cell]]; }
  // Whether the game has not generated the cell.
  bool IsVoid(int cell) const { return NameAt(cell) == kEmpty || NameAt(cell) == kIgnore; }
  // Adds the name if it is missing.
  uint16_t IdOf(const std::string& name);
  bool empty() const;

  std::vector<std::string> names = {kEmpty};
  std::vector<uint16_t> ids = std::vector<uint16_t>(kSectionCells);
  std::vector<uint8_t> param1 = std::vector<uint8_t>(kSectionCells);
  std::vector<uint8_t> param2 = std::vector<uint8_t>(kSectionCells);
  std::array<std::optional<BlockNote>, kEighths> blocks{};
  std::map<int, Bytes> unread{};  // by eighth: the map blocks that cannot be read, as they came
};

// The sections of a column, each decoded when it is first asked for. For one thread at a time.
class Sections {
 public:
  // The column must outlive it, and keep its shape.
  explicit Sections(Document& column);

  // Null if it is absent, or cannot be decoded.
  Section* Find(int32_t y);
  // That of an IndexBlockInColumn.
  Section* Of(int32_t index) { return Find(index >> 15); }
  // Why Find has first given null for one that is there.
  const absl::Status& fault() const { return fault_; }
  const std::map<int32_t, Value*>& holders() const { return holders_; }

 private:
  std::map<int32_t, Value*> holders_;
  std::map<int32_t, std::optional<Section>> decoded_;
  absl::Status fault_;
};

// Its parameters, and what its map block says.
absl::StatusOr<Document> DescribeNode(const Holder<ChunkStore>& column, BlockPos position);

}  // namespace worldkeep::luanti
