// Reads the document of an object without decoding it: its sections, block entities and entities,
// and the values in them. A column has one shape here, whatever layout its game stores it in.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "worldkeep/chunks/address.h"
#include "worldkeep/codecs/vocabulary.h"

namespace worldkeep {

// Each is null where there is no such part, or it is of another type.
Document* ComponentsOf(Document& holder);
Document* ComponentsOf(Value& holder);
Document* ComponentOf(Document& holder, std::string_view name);
Array* EntitiesOf(Document& column);
Document* BlockEntitiesOf(Document& column);

// These two add the component if it is missing. Null if it is there and cannot be read.
Array* EnsureEntities(Document& column);
Document* EnsureBlockEntities(Document& column);

struct SectionSlot {
  int32_t y;
  Value* holder;
};

// In rising order. Valid until the column's document changes shape.
std::vector<SectionSlot> SectionsOf(Document& column);

// Whether the column lists the y of each section. Otherwise they count from 0.
bool ListsSectionYs(Document& column);

// Removes the sections whose y `keep` refuses.
void KeepSections(Document& column, absl::FunctionRef<bool(int32_t)> keep);

// The section of a key of BlockEntitiesOf.
int32_t SectionOfKey(std::string_view key);

// The keys of a palette, such as "Blocks" of the component "Block". Null if it has none.
const Array* PaletteKeys(const Document& section, std::string_view component,
                         std::string_view palette);

// The value at a path such as "Components.Player.Inventory.Items.0". Null if there is none.
Value* ValueAt(Document& document, std::string_view path);

std::optional<Uuid> UuidOf(Document& holder);
std::optional<Uuid> UuidOfEntity(Value& entity);
std::optional<Vector3> PositionOf(Document& holder);
// None beyond 32 bits.
std::optional<BlockPos> BlockOf(Vector3 position);
// The section in which an entity stands; 0 if it has no place.
int32_t SectionOfEntity(Value& entity);

// A holder, and where it was found.
struct HolderLocation {
  enum class Kind : uint8_t { kColumn, kSection, kBlockEntity, kEntity, kPlayer, kResource };

  Kind kind;
  const Address& address;
  Document& holder;  // of a resource, its document
  // Its own, or that of what it is in. A column's and a section's is their lowest corner.
  std::optional<Vector3> position{};
  // It lies inside another's component, as the members of a flock do.
  bool nested = false;
  // A section's y, a block entity's IndexBlockInColumn, or an entity's place in its column's list.
  int32_t index = 0;
};

const char* NameOf(HolderLocation::Kind kind);

// The object itself, and then each holder in it, also inside components that nobody knows. A
// column's sections come first, then its block entities, then its entities, each from the lowest
// section up. `visit` may change the holder that it is given.
void ForEachHolder(const Address& address, Document& object,
                   absl::FunctionRef<void(const HolderLocation&)> visit);

}  // namespace worldkeep
