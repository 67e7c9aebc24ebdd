#include "worldkeep/chunks/hytale_items.h"

#include <array>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

using Slots = decltype(ItemContainer::items);
using Compartments = HytaleItems::Compartments;

Codec<Slots> SlotsCodec() {
  using Keyed = std::map<std::string, ItemStack>;
  const auto write = [](const Slots& slots) {
    Keyed keyed;
    for (const auto& [slot, stack] : slots) keyed.emplace(std::to_string(slot), stack);
    return keyed;
  };
  const auto read = [](const Keyed& keyed) -> absl::StatusOr<Slots> {
    Slots slots;
    for (const auto& [key, stack] : keyed) {
      const int32_t slot = ParseInteger<int32_t>(key).value_or(-1);
      if (slot < 0) return AtKey(key, Invalid("is not the number of a slot"));
      slots.emplace(slot, stack);
    }
    return slots;
  };
  return ConvertedCodec<Slots>(DefaultCodec<Keyed>(), write, read);
}

// The game's versions of these count changes to fields that are only kept here. So any is read, and
// stays as it is stored.
template <class T>
Codec<T> OfAnyVersion(const Codec<T>& codec) {
  return {[codec](const T& object) { return codec.Encode(object); },
          [codec](Value value, T& object) {
            if (auto* fields = value.As<Document>()) fields->Remove("Version");
            return codec.any().read(value, &object);
          }};
}

template <class Store, class T>
absl::Status Declare(Registry<Store>& registry, ComponentType<Store, T>& type, const char* name,
                     const BuilderCodec<T>& codec, const char* stored_as = "") {
  WK_ASSIGN_OR_RETURN(
      type, registry.Register(name, OfAnyVersion(codec.Build()), {.stored_as = stored_as}));
  return absl::OkStatus();
}

template <class T>
absl::Status DeclareInventory(Schema& schema, ComponentType<EntityStore, T>& type,
                              const char* name) {
  return Declare(schema.entities(), type, name,
                 BuilderCodec<T>().Field("Inventory", &T::container));
}

template <class T>
absl::Status DeclareCarrier(Schema& schema, ComponentType<EntityStore, T>& type, const char* name) {
  const Codec<Compartments> all = BuilderCodec<Compartments>()
                                      .Field("Storage", &Compartments::storage)
                                      .Field("HotBar", &Compartments::hotbar)
                                      .Field("Armor", &Compartments::armor)
                                      .Field("Utility", &Compartments::utility)
                                      .Field("Backpack", &Compartments::backpack)
                                      .Field("Tool", &Compartments::tool);
  return Declare(
      schema.entities(), type, name,
      BuilderCodec<T>().Field("Inventory", &T::inventory, OptionalOf(OfAnyVersion(all))));
}

template <class Kind, class T>
T* Reach(Store<Kind>& store, Ref<Kind> ref, ComponentType<Kind, T> type, bool edits) {
  return edits ? store.Edit(ref, type) : const_cast<T*>(store.Get(ref, type));
}

template <class T>
ItemContainer* ContainerOf(T* component) {
  return component == nullptr ? nullptr : &component->container;
}

template <class T>
ItemContainer* CompartmentOf(T* carrier, Compartment which) {
  constexpr std::array kMembers = {&Compartments::storage,  &Compartments::hotbar,
                                   &Compartments::armor,    &Compartments::utility,
                                   &Compartments::backpack, &Compartments::tool};
  if (carrier == nullptr || !carrier->inventory) return nullptr;
  std::optional<ItemContainer>& container =
      (*carrier->inventory).*kMembers[static_cast<size_t>(which)];
  return container ? &*container : nullptr;
}

// Returns how many found no room.
int32_t AddItems(ItemContainer& container, ItemStack stack, int32_t max_stack) {
  int32_t left = stack.quantity;
  for (auto& [slot, there] : container.items) {
    stack.quantity = there.quantity;
    if (there != stack) continue;
    const int32_t more = std::clamp(max_stack - there.quantity, 0, left);
    there.quantity += more;
    left -= more;
  }
  for (int32_t slot = 0; slot < container.capacity && left > 0; ++slot) {
    stack.quantity = std::min(left, max_stack);
    if (container.items.emplace(slot, stack).second) left -= stack.quantity;
  }
  return left;
}

TransferParty PartyOf(ContainerRef ref) {
  return ref.entity ? TransferParty(ref.entity) : TransferParty(ref.block_entity);
}

}  // namespace

Codec<ItemStack> ItemStack::MakeCodec() {
  constexpr Replicated kOwner{Audience::kOwner};
  return BuilderCodec<ItemStack>()
      .Field("Id", &ItemStack::id, Required(), kOwner)
      .Field("Quantity", &ItemStack::quantity, AtLeast(0), kOwner)
      .Field("Durability", &ItemStack::durability, kOwner)
      .Field("MaxDurability", &ItemStack::max_durability, kOwner)
      .Field("OverrideDroppedItemAnimation", &ItemStack::override_dropped_item_animation)
      .Field("Metadata", &ItemStack::metadata, kOwner)
      .UnknownFields(&ItemStack::unknown_fields);
}

Codec<ItemContainer> ItemContainer::MakeCodec() {
  return BuilderCodec<ItemContainer>()
      .Field("Id", &ItemContainer::kind)
      .Field("Capacity", &ItemContainer::capacity, AtLeast(0), Replicated{Audience::kOwner})
      .Field("Items", &ItemContainer::items, SlotsCodec(), Replicated{Audience::kOwner})
      .UnknownFields(&ItemContainer::unknown_fields);
}

int64_t ItemContainer::Count(std::string_view id) const {
  int64_t count = 0;
  for (const auto& [slot, stack] : items) count += stack.id == id ? stack.quantity : 0;
  return count;
}

absl::StatusOr<HytaleItems> HytaleItems::Register(Schema& schema) {
  HytaleItems all;
  absl::Status status;
  status.Update(
      Declare(schema.chunks(), all.chest, "ItemContainerBlock",
              BuilderCodec<Chest<false>>().Field("ItemContainer", &Chest<false>::container)));
  status.Update(Declare(schema.chunks(), all.earlier_chest, "Container",
                        BuilderCodec<Chest<true>>().Field("ItemContainer", &Chest<true>::container),
                        "container"));
  status.Update(DeclareInventory(schema, all.storage, "StorageInventory"));
  status.Update(DeclareInventory(schema, all.hotbar, "HotbarInventory"));
  status.Update(DeclareInventory(schema, all.armor, "ArmorInventory"));
  status.Update(DeclareInventory(schema, all.utility, "UtilityInventory"));
  status.Update(DeclareInventory(schema, all.backpack, "BackpackInventory"));
  status.Update(DeclareInventory(schema, all.tool, "ToolInventory"));
  status.Update(Declare(schema.entities(), all.dropped, "Item",
                        BuilderCodec<Dropped>().Field("Item", &Dropped::stack)));
  status.Update(DeclareCarrier(schema, all.player, "Player"));
  status.Update(DeclareCarrier(schema, all.npc, "NPC"));
  WK_RETURN_IF_ERROR(status);
  return all;
}

ItemContainer* HytaleItems::Find(World& world, ContainerRef ref, bool edits) const {
  if (ref.block_entity) {
    ItemContainer* later = ContainerOf(Reach(world.chunks(), ref.block_entity, chest, edits));
    return later != nullptr
               ? later
               : ContainerOf(Reach(world.chunks(), ref.block_entity, earlier_chest, edits));
  }
  const auto of = [&](auto type) { return Reach(world.entities(), ref.entity, type, edits); };
  const Compartment which = ref.compartment;
  ItemContainer* found = which == Compartment::kStorage    ? ContainerOf(of(storage))
                         : which == Compartment::kHotbar   ? ContainerOf(of(hotbar))
                         : which == Compartment::kArmor    ? ContainerOf(of(armor))
                         : which == Compartment::kUtility  ? ContainerOf(of(utility))
                         : which == Compartment::kBackpack ? ContainerOf(of(backpack))
                                                           : ContainerOf(of(tool));
  if (found == nullptr) found = CompartmentOf(of(player), which);
  return found != nullptr ? found : CompartmentOf(of(npc), which);
}

const ItemContainer* HytaleItems::Get(World& world, ContainerRef ref) const {
  return Find(world, ref, false);
}

ItemContainer* HytaleItems::Edit(World& world, ContainerRef ref) const {
  return Find(world, ref, true);
}

absl::Status HytaleItems::Move(World& world, ContainerRef from, int32_t slot, ContainerRef to,
                               int32_t quantity, int32_t max_stack) const {
  const ItemContainer* source = Get(world, from);
  const ItemContainer* target = Get(world, to);
  if (source == nullptr || target == nullptr)
    return NotFound("there is no container to move items {}", source == nullptr ? "from" : "to");
  if (source == target) return Invalid("the two containers are the same");
  if (quantity < 1 || max_stack < 1) return Invalid("quantity and max_stack are at least 1");
  const auto found = source->items.find(slot);
  const int32_t there = found == source->items.end() ? 0 : found->second.quantity;
  if (there < quantity)
    return FailedPrecondition("slot {} has {} items, not {}", slot, there, quantity);
  ItemStack stack = found->second;
  stack.quantity = quantity;
  ItemContainer filled = *target;
  const int32_t left = AddItems(filled, stack, stack.max_durability > 0 ? 1 : max_stack);
  if (left > 0)
    return FailedPrecondition("there is room for {} of {} {}", quantity - left, quantity,
                              Printable(stack.id));

  WK_RETURN_IF_ERROR(world.DeclareTransfer(PartyOf(from), PartyOf(to)));
  *Edit(world, to) = std::move(filled);
  Slots& slots = Edit(world, from)->items;
  slots.at(slot).quantity -= quantity;
  if (there == quantity) slots.erase(slot);
  return absl::OkStatus();
}

}  // namespace worldkeep
