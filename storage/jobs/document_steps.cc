// The steps of a migration that change components, fields and values, at any depth.
#include <span>

#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/same_type.h"
#include "worldkeep/storage/jobs/migration.h"

namespace worldkeep {
namespace {

using Op = PlanStep::Op;

class Walker {
 public:
  explicit Walker(const PlanStep& step) : step_(step) {}

  uint64_t changes() const { return changes_; }

  // `chosen`: whether it lies in the step's component, or the step names none.
  absl::Status InDocument(Document& document, bool chosen) {
    for (Field& field : document.fields()) {
      auto* components = field.key == "Components" ? field.value.As<Document>() : nullptr;
      WK_RETURN_IF_ERROR(components != nullptr ? InHolder(*components, chosen)
                                               : InValue(field.key, field.value, chosen));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status InValue(const std::string& key, Value& value, bool chosen) {
    if (auto* document = value.As<Document>()) return InDocument(*document, chosen);
    if (auto* array = value.As<Array>()) {
      for (Value& element : *array) WK_RETURN_IF_ERROR(InValue(key, element, chosen));
    } else if (step_.op == Op::kReplaceValue && chosen && (step_.key.empty() || step_.key == key) &&
               IsSame(value, step_.from)) {
      value = InTypeOf(value, step_.to);
      ++changes_;
    }
    return absl::OkStatus();
  }

  bool IsTheComponent(const Field& component) const {
    if (component.key != step_.component) return false;
    const auto* fields = component.value.As<Document>();
    const Value* version = fields == nullptr ? nullptr : fields->Find("Version");
    return !step_.version || IsSame(version == nullptr ? Value(0) : *version, *step_.version);
  }

  absl::Status InHolder(Document& components, bool chosen) {
    if (step_.op == Op::kDropComponent)
      changes_ += std::erase_if(components.fields(),
                                [this](const Field& each) { return IsTheComponent(each); });
    for (Field& component : components.fields()) {
      if (IsModelForm(component.key, component.value)) continue;
      const bool is_it = IsTheComponent(component);
      WK_RETURN_IF_ERROR(InValue(component.key, component.value, chosen || is_it));
      if (is_it) WK_RETURN_IF_ERROR(AtKey(step_.component, Change(components, component)));
    }
    return absl::OkStatus();
  }

  absl::Status Change(const Document& components, Field& component) {
    if (step_.op == Op::kRenameComponent) {
      const std::string& name = *step_.to.As<std::string>();
      if (components.Find(name) != nullptr) return Refused("its holder has a {} already", name);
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
      if (document.Find(name) != nullptr) return Refused("has both {} and {}", key, name);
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

}  // namespace

absl::Status ApplyToDocument(const PlanStep& step, Document& document, Counts& counts) {
  Walker walker(step);
  WK_RETURN_IF_ERROR(walker.InDocument(document, step.component.empty()));
  if (walker.changes() > 0) counts[step.label] += walker.changes();
  return absl::OkStatus();
}

}  // namespace worldkeep
