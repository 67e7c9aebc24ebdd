#include "cli/commands/edit/validate.h"

#include <algorithm>
#include <array>
#include <set>

#include "chunks/column_access.h"
#include "codecs/same_type.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

const char* KindOf(const Value& value) {
  if (value.is_null()) return "null";
  if (value.As<int32_t>() != nullptr) return "a whole number of 32 bits";
  if (value.As<int64_t>() != nullptr) return "a whole number of 64 bits";
  if (IsNumber(value)) return "a number with a fraction";
  if (value.As<std::string>() != nullptr) return "text";
  if (value.As<bool>() != nullptr) return "true or false";
  if (value.As<Uuid>() != nullptr) return "a UUID, as {\"$binary\": ..., \"$type\": \"04\"}";
  if (value.As<Document>() != nullptr) return "a document";
  return value.As<Array>() != nullptr ? "a list" : "bytes";
}

absl::Status KeepType(const Value* stored, Value& edited) {
  if (stored != nullptr && !stored->is_null() && *stored != edited) {
    const auto* text = edited.As<std::string>();
    if (const auto uuid = Uuid::Parse(text == nullptr ? "" : *text);
        uuid.ok() && stored->As<Uuid>() != nullptr)
      edited = *uuid;
    edited = InTypeOf(*stored, edited);
    if (std::string_view(KindOf(*stored)) != KindOf(edited))
      return Invalid("is {}, and was {}; to change that, remove it first", KindOf(edited),
                     KindOf(*stored));
  }
  if (auto* document = edited.As<Document>()) {
    const Document* before = stored == nullptr ? nullptr : stored->As<Document>();
    return KeepTypes(before == nullptr ? Document() : *before, *document);
  }
  auto* array = edited.As<Array>();
  const Array* before = stored == nullptr ? nullptr : stored->As<Array>();
  // Elements are only known by their place while the list keeps its length.
  if (before != nullptr && array != nullptr && before->size() != array->size()) before = nullptr;
  for (size_t i = 0; array != nullptr && i < array->size(); ++i)
    WK_RETURN_IF_ERROR(
        AtIndex(i, KeepType(before == nullptr ? nullptr : &(*before)[i], (*array)[i])));
  return absl::OkStatus();
}

absl::Status CheckPosition(const Value& stored, const std::optional<Vector3>& position) {
  const auto* fields = stored.As<Document>();
  if (!position || fields == nullptr || fields->fields().size() != 3 ||
      !std::ranges::all_of(std::array{"X", "Y", "Z"},
                           [fields](const char* key) { return fields->Find(key) != nullptr; }))
    return Invalid("expected X, Y and Z");
  return BlockOf(*position) ? absl::OkStatus() : Invalid("is outside the world");
}

template <class Store>
absl::Status CheckComponents(const Registry<Store>& registry, const Document& stored,
                             const Document& edited) {
  WK_ASSIGN_OR_RETURN(const auto holder, Holder<Store>::Decode(registry, edited));
  const auto* before = stored.Get<Document>("Components");
  for (const KeptComponent* kept : holder.Kept()) {
    const Value* was = before == nullptr ? nullptr : before->Find(kept->name);
    if (was != nullptr && *was == kept->value) continue;
    WK_RETURN_IF_ERROR(kept->problem);
    if (kept->value.As<Document>() == nullptr)
      return AtKey("Components", AtKey(kept->name, Invalid("a component is a document")));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status KeepTypes(const Document& stored, Document& edited) {
  if (stored == edited) return absl::OkStatus();
  std::set<std::string_view> seen;
  for (auto& [key, value] : edited.fields()) {
    if (!seen.insert(key).second) return AtKey(key, Invalid("is there twice"));
    WK_RETURN_IF_ERROR(AtKey(key, KeepType(stored.Find(key), value)));
  }
  return absl::OkStatus();
}

absl::Status CheckHolder(const Subject& subject, const Document& stored, Document& edited) {
  if (subject.kind == EditKind::kResource) return absl::OkStatus();
  const auto* components = edited.Get<Document>("Components");
  const bool removes = subject.kind == EditKind::kBlockEntity && !stored.empty();
  if (components == nullptr || (components->empty() && !removes))
    return Invalid("expected {{\"Components\": {{...}}}}, with at least one");
  if (subject.kind == EditKind::kBlockEntity)
    return CheckComponents(Schema::Default().chunks(), stored, edited);
  WK_RETURN_IF_ERROR(CheckComponents(Schema::Default().entities(), stored, edited));
  Document before = stored;
  const Value* was = ValueAt(before, "Components.Transform.Position");
  const Value* is = ValueAt(edited, "Components.Transform.Position");
  if (is != nullptr && (was == nullptr || *was != *is))
    WK_RETURN_IF_ERROR(At("Components.Transform.Position", CheckPosition(*is, PositionOf(edited))));
  const Uuid expected = subject.kind == EditKind::kPlayer ? subject.address.player : subject.entity;
  const std::optional<Uuid> uuid = UuidOf(edited);
  if (uuid == expected || uuid == UuidOf(before)) return absl::OkStatus();
  return Invalid("Components.UUID.UUID: is {}, and must stay {}",
                 uuid ? uuid->ToString() : "missing", expected.ToString());
}

}  // namespace worldkeep::cli
