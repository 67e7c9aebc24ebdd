// The steps of a migration that change components, fields and values, at any depth.
#include <fnmatch.h>

#include <set>
#include <span>

#include "chunks/column_access.h"
#include "chunks/holder_values.h"
#include "chunks/model_form.h"
#include "chunks/unread.h"
#include "codecs/same_type.h"
#include "jobs/migration.h"
#include "util/errors.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {
namespace {

using Op = PlanStep::Op;

class Changer {
 public:
  explicit Changer(const PlanStep& step) : step_(step) {}

  uint64_t changes() const { return changes_; }

  absl::Status InHolder(Document& holder) {
    Document* components = ComponentsOf(holder);
    if (components == nullptr) return absl::OkStatus();
    if (step_.op == Op::kDropComponent)
      changes_ += std::erase_if(components->fields(),
                                [this](const Field& each) { return IsTheComponent(each); });
    for (Field& component : components->fields()) {
      if (!IsTheComponent(component) || IsModelForm(component.key, component.value)) continue;
      if (step_.op == Op::kReplaceValue) Replace(component.key, component.value);
      WK_RETURN_IF_ERROR(AtKey(step_.component, Change(*components, component)));
    }
    return absl::OkStatus();
  }

  // At any depth.
  void ReplaceIn(Document& document) {
    for (Field& field : document.fields()) {
      if (!IsModelForm(field.key, field.value)) Replace(field.key, field.value);
    }
  }

  bool IsTheComponent(const Field& component) const {
    if (component.key != step_.component) return false;
    const auto* fields = component.value.As<Document>();
    const Value* version = fields == nullptr ? nullptr : fields->Find("Version");
    return !step_.version || IsSame(version == nullptr ? Value(0) : *version, *step_.version);
  }

 private:
  void Replace(const std::string& key, Value& value) {
    if (auto* document = value.As<Document>()) return ReplaceIn(*document);
    if (auto* array = value.As<Array>()) {
      for (Value& element : *array) Replace(key, element);
    } else if ((step_.key.empty() || step_.key == key) && IsSame(value, step_.from)) {
      value = InTypeOf(value, step_.to);
      ++changes_;
    }
  }

  absl::Status Change(const Document& components, Field& component) {
    if (step_.op == Op::kRenameComponent) {
      const std::string& name = *step_.to.As<std::string>();
      if (components.Find(name) != nullptr)
        return FailedPrecondition("its holder has a {} already", name);
      component.key = name;
      ++changes_;
    } else if (auto* fields = component.value.As<Document>();
               fields != nullptr && step_.op == Op::kSetVersion) {
      const Value* version = fields->Find("Version");
      if (version != nullptr && IsSame(*version, step_.to)) return absl::OkStatus();
      fields->Set("Version", step_.to);
      ++changes_;
    }
    return step_.field.empty() ? absl::OkStatus() : AlongPath(component.value, step_.field);
  }

  absl::Status AlongPath(Value& value, std::span<const std::string> path) {
    auto* document = value.As<Document>();
    if (path.size() == 1)
      return document == nullptr ? absl::OkStatus() : ChangeField(*document, path.front());
    if (auto* array = value.As<Array>()) {
      for (size_t i = 0; i < array->size(); ++i) {
        if (path.front() == "*" || path.front() == std::to_string(i))
          WK_RETURN_IF_ERROR(AtIndex(i, AlongPath((*array)[i], path.subspan(1))));
      }
    } else if (document != nullptr) {
      for (Field& field : document->fields()) {
        if (path.front() == "*" || path.front() == field.key)
          WK_RETURN_IF_ERROR(AtKey(field.key, AlongPath(field.value, path.subspan(1))));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ChangeField(Document& document, const std::string& key) {
    const bool present = document.Find(key) != nullptr;
    if (present == (step_.op == Op::kDefaultField)) return absl::OkStatus();
    if (step_.op == Op::kRenameField) {
      const std::string& name = *step_.to.As<std::string>();
      if (document.Find(name) != nullptr)
        return FailedPrecondition("has both {} and {}", key, name);
      document.Rename(key, name);
    } else if (present) {
      document.Remove(key);
    } else {
      document.Append(key, step_.to);
    }
    ++changes_;
    return absl::OkStatus();
  }

  const PlanStep& step_;
  uint64_t changes_ = 0;
};

// Removes what a mod has left beside its blocks: its entities, items and components.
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

}  // namespace

absl::Status ApplyToDocument(const PlanStep& step, const Address& address, Document& document,
                             Counts& counts) {
  Changer changer(step);
  if (address.kind == ObjectKind::kColumn) {
    // A step may be meant for just such a component.
    std::vector<UnreadPart> unread = UnreadPartsOf(document, kHolders);
    std::erase_if(unread,
                  [&](const UnreadPart& part) { return changer.IsTheComponent(part.component); });
    WK_RETURN_IF_ERROR(RefuseUnread(unread));
  }
  absl::Status status;
  if (step.op == Op::kRemoveMod) {
    RemoveMod(step, address, document, counts);
  } else if (step.component.empty()) {
    changer.ReplaceIn(document);
  } else {
    ForEachHolder(address, document, [&](const HolderLocation& spot) {
      if (status.ok()) status = changer.InHolder(spot.holder);
    });
  }
  if (changer.changes() > 0) counts[step.label] += changer.changes();
  return status;
}

}  // namespace worldkeep
