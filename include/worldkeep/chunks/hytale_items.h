// Hytale's item stacks and containers, and the components that hold them in its earlier and later
// saves. Fields that are not declared here are kept, also when a stack moves.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "worldkeep/chunks/world.h"

namespace worldkeep {

struct ItemStack {
  std::string id;
  int32_t quantity = 1;
  double durability = 0;
  double max_durability = 0;
  bool override_dropped_item_animation = false;
  std::optional<Document> metadata{};
  Document unknown_fields{};

  static Codec<ItemStack> MakeCodec();
  friend bool operator==(const ItemStack&, const ItemStack&) = default;
};

struct ItemContainer {
  // "Simple" or "Empty", where the game says.
  std::optional<std::string> kind{};
  int32_t capacity = 0;
  std::map<int32_t, ItemStack> items{};  // by slot, from 0
  Document unknown_fields{};

  int64_t Count(std::string_view id) const;

  static Codec<ItemContainer> MakeCodec();
};

// The containers of a player or an NPC.
enum class Compartment : uint8_t { kStorage, kHotbar, kArmor, kUtility, kBackpack, kTool };

// One container in a World: a block entity's, or a compartment of an entity.
struct ContainerRef {
  // NOLINTBEGIN(google-explicit-constructor): it is written as an argument.
  ContainerRef(Ref<ChunkStore> of) : block_entity(of) {}
  ContainerRef(Ref<EntityStore> of, Compartment which = Compartment::kStorage)
      : entity(of), compartment(which) {}
  // NOLINTEND(google-explicit-constructor)

  Ref<ChunkStore> block_entity;
  Ref<EntityStore> entity;
  Compartment compartment = Compartment::kStorage;
};

// The handles of those components. Threads may share it.
class HytaleItems {
 public:
  // "ItemContainerBlock", or in earlier saves "container".
  template <bool kEarlier>
  struct Chest {
    ItemContainer container;
  };
  // "StorageInventory", "HotbarInventory" and so on.
  template <Compartment kWhich>
  struct Inventory {
    ItemContainer container;
  };
  // "Item": a stack that lies on the ground.
  struct Dropped {
    ItemStack stack;
  };
  // Earlier saves have all compartments inside the component "Player" or "NPC".
  struct Compartments {
    std::optional<ItemContainer> storage, hotbar, armor, utility, backpack, tool;
  };
  template <bool kOfPlayer>
  struct Carrier {
    std::optional<Compartments> inventory;
  };

  // Fails if one of those names is taken.
  static absl::StatusOr<HytaleItems> Register(Schema& schema);

  // These find the container in whichever component has it. Null if there is none.
  const ItemContainer* Get(World& world, ContainerRef ref) const;
  ItemContainer* Edit(World& world, ContainerRef ref) const;

  // Moves items from a slot, onto stacks that are like it and then into free slots, and declares
  // the transfer. It moves all of them, or fails and moves none. Only the game knows how high an
  // item stacks; one with a durability never does.
  absl::Status Move(World& world, ContainerRef from, int32_t slot, ContainerRef to,
                    int32_t quantity, int32_t max_stack = 100) const;

  ComponentType<ChunkStore, Chest<false>> chest;
  ComponentType<ChunkStore, Chest<true>> earlier_chest;
  ComponentType<EntityStore, Inventory<Compartment::kStorage>> storage;
  ComponentType<EntityStore, Inventory<Compartment::kHotbar>> hotbar;
  ComponentType<EntityStore, Inventory<Compartment::kArmor>> armor;
  ComponentType<EntityStore, Inventory<Compartment::kUtility>> utility;
  ComponentType<EntityStore, Inventory<Compartment::kBackpack>> backpack;
  ComponentType<EntityStore, Inventory<Compartment::kTool>> tool;
  ComponentType<EntityStore, Dropped> dropped;
  ComponentType<EntityStore, Carrier<true>> player;
  ComponentType<EntityStore, Carrier<false>> npc;

 private:
  ItemContainer* Find(World& world, ContainerRef ref, bool edits) const;
};

}  // namespace worldkeep
