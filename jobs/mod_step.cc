// The step of a migration that removes what a mod has left beside its blocks.
#include <fnmatch.h>

#include <set>

#include "chunks/holder_values.h"
#include "chunks/model_form.h"
#include "jobs/migration.h"
#include "util/errors.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {
namespace {

class ModRemover {
 public:
  ModRemover(const PlanStep& step, Counts& counts) : step_(step), counts_(counts) {}

  void InDocument(Document& document) {
    if (Document* components = ComponentsOf(document))
      std::erase_if(components->fields(),
                    [this](const Field& each) { return IsComponent(each.key); });
    std::vector<Field>& fields = document.fields();
    for (Field& field : std::exchange(fields, {})) {
      if (IsModelForm(field.key, field.value) || !Goes(field.value))
        fields.push_back(std::move(field));
    }
  }

 private:
  bool Count(const char* what, const std::string& name) {
    if (fnmatch(step_.matching.c_str(), name.c_str(), 0) != 0) return false;
    ++counts_[fmt::format("{}: {} {}", step_.label, what, name)];
    return true;
  }

  // The game's own components are never removed: a column or a player needs them.
  bool IsComponent(const std::string& name) {
    const Schema& schema = Schema::Default();
    return name != "Player" && schema.chunks().any().Find(name) == nullptr &&
           schema.entities().any().Find(name) == nullptr && Count("component", name);
  }

  // By its role, the item that it is, what it spawns, or its model.
  bool IsEntity(Document& holder) {
    for (const char* path :
         {"NPC.RoleName", "Item.Item.Id", "SpawnMarkerComponent.SpawnMarker", "Model.Model.Id"}) {
      const Value* value = ValueAt(holder, fmt::format("Components.{}", path));
      if (value != nullptr && value->As<std::string>() != nullptr)
        return Count("entity", *value->As<std::string>());
    }
    return false;
  }

  // Whether the value is the mod's. If not, what it has of the mod's is removed.
  bool Goes(Value& value) {
    if (auto* array = value.As<Array>()) {
      for (Value& element : std::exchange(*array, {})) {
        if (!Goes(element)) array->push_back(std::move(element));
      }
    }
    auto* document = value.As<Document>();
    if (document == nullptr) return false;
    if (const auto stack = StackIn(value); stack && Count("stack of", stack->id)) return true;
    if (ComponentsOf(value) != nullptr && IsEntity(*document)) return true;
    InDocument(*document);
    return false;
  }

  const PlanStep& step_;
  Counts& counts_;
};

}  // namespace

void RemoveMod(const PlanStep& step, const Address& address, Document& document, Counts& counts) {
  const auto empty_block_entities = [&] {
    std::set<std::string> keys;
    Document* all = address.kind == ObjectKind::kColumn ? BlockEntitiesOf(document) : nullptr;
    for (size_t i = 0; all != nullptr && i < all->fields().size(); ++i) {
      const Document* components = ComponentsOf(all->fields()[i].value);
      if (components != nullptr && components->empty()) keys.insert(all->fields()[i].key);
    }
    return keys;
  };
  const std::set<std::string> empty_before = empty_block_entities();
  ModRemover(step, counts).InDocument(document);
  for (const std::string& key : empty_block_entities()) {
    if (!empty_before.contains(key)) BlockEntitiesOf(document)->Remove(key);
  }
}

}  // namespace worldkeep
