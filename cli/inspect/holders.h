// Finding holders and values anywhere in an object, also inside components that nobody knows.
#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "worldkeep/chunks/address.h"
#include "worldkeep/codecs/vocabulary.h"

namespace worldkeep::cli {

struct Spot {
  enum class Kind : uint8_t { kColumn, kSection, kBlockEntity, kEntity, kPlayer, kResource };

  Kind kind;
  const Address& address;
  Document& holder;  // of a resource, its document
  // Its own, or that of what it is in. A column's and a section's is their lowest corner.
  std::optional<Vector3> position{};
  // It lies inside another's component, as the members of a flock do.
  bool nested = false;
};

const char* NameOf(Spot::Kind kind);

// The object itself, and then each holder in it.
void ForEachHolder(const Address& address, Document& object,
                   absl::FunctionRef<void(const Spot&)> visit);

// Each value in a holder, with its path from the components down, but none of the holders in it and
// no cells.
void ForEachValue(const Spot& spot,
                  absl::FunctionRef<void(const std::string& path, const Value&)> visit);

// The value at a path such as "Player.Inventory.HotBar.Items.0". Null if there is none.
Value* ValueAt(Document& document, std::string_view path);

struct Stack {
  std::string id;
  int64_t quantity = 0;
};
// None unless it has an Id and a Quantity.
std::optional<Stack> StackIn(const Value& value);

std::optional<Vector3> PositionOf(Document& holder);
std::optional<BlockPos> BlockOf(Vector3 position);
std::optional<Uuid> UuidOf(Document& holder);
// What a person would call an entity: its role, name, item or model.
std::string LabelOf(Document& holder);

// A shell pattern, in any case.
bool Matches(const std::string& pattern, const std::string& name);

}  // namespace worldkeep::cli
