// How a column was laid out in its save, where that is not as in game version 0.5. The model has
// one shape for every layout, and this note, which lies beside the components, says how to write
// the column back. It stays right whatever is edited. docs/formats.md has its bytes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep::hytale {

inline constexpr const char* kNoteKey = "Layout";

// A component whose content has been moved out.
struct Slot {
  uint32_t position = 0;  // among its holder's components
  // What was left of it, as BSON. Empty if that is the usual.
  std::string frame{};

  // Removes the component, which the caller has emptied.
  static Slot Take(Document& components, std::string_view name, const Document& usual);

  Document Frame(const Document& usual) const;
  void PutBack(Document& components, std::string name, Document component) const;

  friend bool operator==(const Slot&, const Slot&) = default;
};

// What a section's "Environment" payload has beyond the environment of each cell.
struct EnvironmentForm {
  uint8_t mode = 0;
  // Names and records are in the order of their first use, going through the map by rows or else
  // with x in the outer loop.
  bool by_x = false;
  // Where that is not so: the id of each name, and the first map cell of each record.
  std::vector<uint32_t> names{};
  std::vector<uint32_t> records{};
  // Where not even those give the same bytes: the payload, and a hash of what it holds.
  std::string payload{};
  uint64_t content = 0;

  friend bool operator==(const EnvironmentForm&, const EnvironmentForm&) = default;
};

struct SectionNote {
  bool null = false;
  bool other_block_version = false;  // than the column's
  uint64_t stamp = 0;
  std::optional<Slot> entities{};
  std::optional<Slot> block_entities{};
  std::optional<Slot> environment{};
  EnvironmentForm form{};

  friend bool operator==(const SectionNote&, const SectionNote&) = default;
};

// How the table of a height map follows from the heights.
enum class TableOrder : uint8_t { kZeroThenByX, kByRows, kByX };

// An entity that did not lie in the section where it stands.
struct PlacedEntity {
  uint64_t content = 0;              // its hash, so that this ends with its first change
  std::optional<int32_t> section{};  // none: in the column's own list

  friend bool operator==(const PlacedEntity&, const PlacedEntity&) = default;
};

struct LayoutNote {
  // From 0.6 on.
  bool holders_in_sections = false;
  // From 0.7 on: "Block" is of version 7, "BlockChunk" of version 4, and sections have
  // "Environment".
  bool stamped_blocks = false;
  bool heights_apart = false;
  bool environments_in_sections = false;

  std::optional<Slot> heightmap{};
  TableOrder table_order = TableOrder::kZeroThenByX;

  // The column had its own lists beside those of its sections.
  bool own_entities = false;
  bool own_block_entities = false;
  std::vector<PlacedEntity> placed_entities{};
  std::vector<int32_t> own_blocks{};  // the block entities in that list

  std::map<int32_t, SectionNote> sections{};  // by y

  // That of 0.5 if the column has none.
  static absl::StatusOr<LayoutNote> Of(const Document& column);
  // Unless it is that of 0.5.
  void AddTo(Document& column) const;

  const SectionNote& Section(int32_t y) const;

  friend bool operator==(const LayoutNote&, const LayoutNote&) = default;
};

// The components of a section, for adding to. One that is null becomes air.
Document& EditComponentsOf(Value& section);

// Whether the components have that name exactly once, for a document.
bool HasOnce(const Document& components, std::string_view name);

}  // namespace worldkeep::hytale
