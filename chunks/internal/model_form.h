// Finding one's way in the document of a column without decoding it.
//
// A component with cells is in one of two forms: the model's, which its codec reads, or kept as
// Hytale wrote it, with a "Data" payload, because it could not be converted without loss.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// Whether `name` is a built-in component with cells and `component` is in the model's form.
bool IsModelForm(std::string_view name, const Value& component);

// Null where the holder has no such part, or it is not a document.
Document* ComponentsOf(Value& holder);
Document* ComponentOf(Document& holder, std::string_view name);

Array* EntitiesOf(Document& column);
Document* BlockEntitiesOf(Document& column);

std::optional<Uuid> UuidOfEntity(Value& entity);

struct SectionSlot {
  int32_t y;
  Value* holder;
};

// In rising order. Valid until the column's document changes shape.
std::vector<SectionSlot> SectionsOf(Document& column);

// Removes the sections whose y `keep` refuses.
void KeepSections(Document& column, absl::FunctionRef<bool(int32_t)> keep);

// Fails, with the path, on a built-in component in the model's form that its codec cannot read.
absl::Status CheckModelForms(Document& column);

}  // namespace worldkeep
