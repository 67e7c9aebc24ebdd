#include "jobs/partial_restore.h"

#include <algorithm>
#include <array>

#include "chunks/column_access.h"
#include "compare/scope_walk.h"
#include "jobs/box_copy.h"
#include "records/record_documents.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Each container's key in Player.Inventory, and the component that later versions have for it.
constexpr std::array<std::pair<const char*, const char*>, 6> kContainers = {{
    {"Storage", "StorageInventory"},
    {"Armor", "ArmorInventory"},
    {"HotBar", "HotbarInventory"},
    {"Utility", "UtilityInventory"},
    {"Backpack", "BackpackInventory"},
    {"Tool", "ToolInventory"},
}};

Value* ContainerOf(Document& player, const char* key, const char* component) {
  Value* later = ValueAt(player, fmt::format("Components.{}.Inventory", component));
  return later != nullptr ? later
                          : ValueAt(player, fmt::format("Components.Player.Inventory.{}", key));
}

}  // namespace

absl::StatusOr<BoxRestore> BoxRestore::Prepare(RecordReader& then, RecordReader& now,
                                               const Scope& scope, const Box& box) {
  BoxRestore restore(box);
  const auto count = [&](const StoredObject& stored, int sign) {
    absl::StatusOr<Document> column = UnpackOutline(stored.records);
    Array* entities = column.ok() ? EntitiesOf(*column) : nullptr;
    for (size_t i = 0; entities != nullptr && i < entities->size(); ++i) {
      const std::optional<Uuid> uuid = UuidOfEntity((*entities)[i]);
      if (uuid && !StandsIn(box, (*entities)[i])) restore.gained_around_[*uuid] += sign;
    }
  };
  std::vector<std::string> gaps;  // the job lists them
  WK_RETURN_IF_ERROR(LoadDiffering(&then, &now, {{ObjectKind::kColumn, scope.world, scope.area}},
                                   gaps, [&](const StoredObject& was, const StoredObject& is) {
                                     count(was, -1);
                                     count(is, 1);
                                     return absl::OkStatus();
                                   }));
  return restore;
}

absl::StatusOr<Document> BoxRestore::Apply(ColumnPos position, Document then, Document now,
                                           Counts& counts) const {
  const auto gained_around = [this](Value& entity) {
    const auto found = gained_around_.find(UuidOfEntity(entity).value_or(Uuid()));
    return found == gained_around_.end() ? 0 : found->second;
  };
  Array coming;
  if (Array* old = EntitiesOf(then)) {
    for (Value& entity : *old) {
      if (StandsIn(box_, entity) && gained_around(entity) <= 0) coming.push_back(entity);
    }
  }
  if (Array* entities = coming.empty() ? EntitiesOf(now) : EnsureEntities(now)) {
    for (Value& entity : std::exchange(*entities, {})) {
      const auto same = std::ranges::find(coming, entity);
      if (same == coming.end() && StandsIn(box_, entity) && gained_around(entity) >= 0) continue;
      if (same != coming.end()) coming.erase(same);
      entities->push_back(std::move(entity));
    }
    std::ranges::move(coming, std::back_inserter(*entities));
  }
  const auto& registry = Schema::Default().chunks();
  PlacedColumn from{position, {}};
  PlacedColumn to{position, {}};
  WK_ASSIGN_OR_RETURN(from.holder, Holder<ChunkStore>::Decode(registry, std::move(then)));
  WK_ASSIGN_OR_RETURN(to.holder, Holder<ChunkStore>::Decode(registry, std::move(now)));
  WK_RETURN_IF_ERROR(CopyBox(from, box_, {}, to, counts));
  return to.holder.Encode();
}

Document RestoreInventory(Document then, Document now) {
  Document* components = ComponentsOf(now);
  if (components == nullptr || ComponentsOf(then) == nullptr) return now;
  for (const auto& [key, component] : kContainers) {
    const Value* was = ContainerOf(then, key, component);
    Value* is = ContainerOf(now, key, component);
    Value* nested = ValueAt(now, "Components.Player.Inventory");
    if (was == nullptr) {
      if (is != nullptr && is->As<Document>() != nullptr &&
          is->As<Document>()->Find("Items") != nullptr)
        is->As<Document>()->Set("Items", Document());
    } else if (is != nullptr) {
      *is = *was;
    } else if (ComponentOf(then, component) == nullptr && nested != nullptr &&
               nested->As<Document>() != nullptr) {
      nested->As<Document>()->Set(key, *was);
    } else {
      components->Set(component, Document{{"Inventory", *was}});
    }
  }
  // A mod's containers go by the same naming.
  for (const Field& each : ComponentsOf(then)->fields()) {
    const auto is_it = [&](const auto& container) { return each.key == container.second; };
    if (each.key.ends_with("Inventory") && std::ranges::none_of(kContainers, is_it))
      components->Set(each.key, each.value);
  }
  return now;
}

}  // namespace worldkeep
