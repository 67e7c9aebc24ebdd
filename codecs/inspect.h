// Questions about a whole tree of values.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// What each value counts for in UnpackedSize, beyond its key and content. It stands for the memory
// that a value takes, so that a limit on the size also bounds a list of nulls.
inline constexpr size_t kValueOverhead = 32;

size_t UnpackedSize(const Value& value);
size_t UnpackedSize(const Document& document);

// Equal values have equal hashes, in every release and on every machine.
uint64_t ContentHash(const Value& value);

// Whether every form can hold the document: nesting within kMaxNesting, text in UTF-8, keys without
// NUL, and well-formed foreign values. A failure gives the path.
absl::Status CheckDocument(const Document& document);

}  // namespace worldkeep
