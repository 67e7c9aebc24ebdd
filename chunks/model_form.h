// Telling the forms that the model's codecs read from those that are only kept.
//
// A component with cells is in one of two forms: the model's, or as its game wrote it, with a
// "Data" payload, because it could not be converted without loss.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// 0 if it states none.
int64_t VersionOfComponent(const Value& component);

// Whether `name` is a built-in component with cells and `component` is in the model's form.
bool IsModelForm(std::string_view name, const Value& component);

// Whether it is a document whose components, if it has any, are a document too.
bool IsHolder(const Value& value);

// Takes a "ChunkColumn", an "EntityChunk" or a "BlockComponentChunk". Whether its holders are where
// its codec looks for them, or it is empty.
bool IsReadableList(std::string_view name, const Document& component);

// Fails, with the path, on a built-in component in the model's form that its codec cannot read.
absl::Status CheckModelForms(Document& column);

}  // namespace worldkeep
