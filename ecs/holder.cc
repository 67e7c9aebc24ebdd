#include "worldkeep/ecs/holder.h"

#include <algorithm>

#include "util/errors.h"

namespace worldkeep::detail {
namespace {

constexpr const char* kComponents = "Components";

// Upgrades each component that is then valid, as reading it would. The others stay as they came.
void UpgradeComponents(const AnyRegistry& registry, Document& components) {
  registry.Migrate(components);
  for (Field& field : components.fields()) {
    const ComponentDefinition* definition = registry.Find(field.key);
    if (definition == nullptr || !definition->codec || !definition->codec->upgrade) continue;
    Value upgraded = field.value;
    if (!definition->codec->upgrade(upgraded).ok() || upgraded == field.value) continue;
    if (definition->Read(upgraded).ok()) field.value = std::move(upgraded);
  }
}

// Whether a holder has room for only one of the two. They may come from different registries.
bool SameComponent(const ComponentDefinition& a, const ComponentDefinition& b) {
  return &a == &b || (a.name == b.name && (a.ops->type == b.ops->type || (a.codec && b.codec)));
}

}  // namespace

AnyCodec AnyHolder::MakeCodec(const AnyRegistry& registry) {
  AnyCodec codec;
  codec.read = [&registry](const Value& value, void* holder) {
    return static_cast<AnyHolder*>(holder)->Decode(registry, value);
  };
  codec.upgrade = [&registry](Value& value) {
    if (auto* document = value.As<Document>()) {
      if (auto* components = document->Get<Document>(kComponents)) {
        UpgradeComponents(registry, *components);
      }
    }
    return absl::OkStatus();
  };
  return codec;
}

void* AnyHolder::Find(std::type_index type) const {
  for (const Entry& entry : entries_) {
    if (entry.definition != nullptr && entry.definition->ops->type == type) {
      return entry.definition->ops->address(const_cast<std::any&>(entry.value));
    }
  }
  return nullptr;
}

void* AnyHolder::Find(const ComponentDefinition& definition) const {
  for (const Entry& entry : entries_) {
    if (entry.definition != nullptr && SameComponent(*entry.definition, definition)) {
      return definition.ops->address(const_cast<std::any&>(entry.value));
    }
  }
  return nullptr;
}

void AnyHolder::ForEachLive(
    absl::FunctionRef<void(const ComponentDefinition&, const void*)> visit) const {
  for (const Entry& entry : entries_) {
    if (entry.definition == nullptr) continue;
    visit(*entry.definition, entry.definition->ops->address(const_cast<std::any&>(entry.value)));
  }
}

void* AnyHolder::Put(const ComponentDefinition& definition, std::any value) {
  // A transient component is not saved, so it can stand beside a kept one of its name.
  auto entry = std::ranges::find_if(entries_, [&](const Entry& each) {
    return each.definition != nullptr ? SameComponent(*each.definition, definition)
                                      : definition.codec && each.name() == definition.name;
  });
  if (entry == entries_.end()) {
    entry = entries_.emplace(entries_.end());
  } else if (entry->definition == nullptr) {
    return nullptr;
  }
  entry->definition = &definition;
  entry->value = std::move(value);
  return definition.ops->address(entry->value);
}

bool AnyHolder::Remove(std::string_view name) {
  const std::string wanted(name);  // `name` may point into an entry that is about to go
  return std::erase_if(entries_, [&](const Entry& entry) { return entry.name() == wanted; }) > 0;
}

std::vector<std::string> AnyHolder::Names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const Entry& entry : entries_) names.push_back(entry.name());
  return names;
}

std::vector<const KeptComponent*> AnyHolder::Kept() const {
  std::vector<const KeptComponent*> kept;
  for (const Entry& entry : entries_) {
    if (entry.definition == nullptr) kept.push_back(entry.stored.get());
  }
  return kept;
}

AnyHolder::Entry AnyHolder::ReadEntry(const ComponentDefinition* definition, const Field& field,
                                      const absl::Status& migration) {
  const auto keep = [&](const Value& value, const absl::Status& problem) {
    return std::make_shared<const KeptComponent>(
        KeptComponent{field.key, value, AtKey(kComponents, AtKey(field.key, problem))});
  };
  if (definition == nullptr || !definition->codec) {
    return {nullptr, {}, keep(field.value, migration)};
  }

  // Nearly every value is just what the codec would write, and then there is nothing to upgrade or
  // to keep.
  absl::StatusOr<AnyComponent> object = definition->Read(field.value);
  if (object.ok() &&
      definition->codec->WritesBack(definition->ops->address(object->value), field.value))
    return {definition, std::move(object->value), nullptr};

  Value current = field.value;
  if (const auto& upgrade = definition->codec->upgrade) {
    const absl::Status status = upgrade(current);
    if (!status.ok() || current != field.value)
      object = status.ok() ? definition->Read(current) : status;
  }
  if (!object.ok()) return {nullptr, {}, keep(field.value, object.status())};
  Entry entry{definition, std::move(object->value), nullptr};
  if (definition->Write(entry.value) != current) entry.stored = keep(current, {});
  return entry;
}

Value AnyHolder::WriteEntry(const Entry& entry) {
  if (entry.definition == nullptr) return entry.stored->value;
  const ComponentDefinition& definition = *entry.definition;
  Value after = definition.Write(entry.value);
  if (!entry.stored) return after;
  const absl::StatusOr<AnyComponent> before = definition.Read(entry.stored->value);
  if (!before.ok()) return after;
  return ApplyChanges(entry.stored->value, definition.Write(before->value), std::move(after));
}

Value AnyHolder::Encode(const ComponentDefinition& definition) const {
  for (const Entry& entry : entries_) {
    if (entry.definition != nullptr && definition.codec &&
        SameComponent(*entry.definition, definition))
      return WriteEntry(entry);
  }
  return {};
}

Document AnyHolder::Encode() const {
  Document components;
  for (const Entry& entry : entries_) {
    if (entry.definition != nullptr && !entry.definition->codec) continue;
    components.Append(entry.name(), WriteEntry(entry));
  }
  Document holder = frame_ ? *frame_ : Document();
  if (!frame_ || !components.empty()) holder.Set(kComponents, std::move(components));
  return holder;
}

absl::Status AnyHolder::Decode(const AnyRegistry& registry, const Value& value) {
  const auto* holder = value.As<Document>();
  if (holder == nullptr) return Expected("a document");
  const Value* found = holder->Find(kComponents);
  const Document* components = found == nullptr ? nullptr : found->As<Document>();
  if (found != nullptr && components == nullptr) return AtKey(kComponents, Expected("a document"));

  *this = AnyHolder();
  if (found == nullptr || holder->fields().size() > 1) {
    Document frame;
    for (const Field& field : holder->fields()) {
      frame.Append(field.key, &field.value == found ? Value(Document()) : field.value);
    }
    frame_ = std::make_shared<const Document>(std::move(frame));
  }
  if (components == nullptr) return absl::OkStatus();
  Document migrated;
  std::map<std::string, absl::Status> failures;
  if (registry.HasFormerNames(*components)) {
    migrated = *components;
    failures = registry.Migrate(migrated);
    components = &migrated;
  }
  entries_.reserve(components->fields().size());
  for (const Field& field : components->fields()) {
    const ComponentDefinition* definition = registry.Find(field.key);
    const bool repeated = definition != nullptr && components->Find(field.key) != &field.value;
    const auto failure = failures.find(field.key);
    entries_.push_back(ReadEntry(repeated ? nullptr : definition, field,
                                 failure == failures.end() ? absl::OkStatus() : failure->second));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep::detail
