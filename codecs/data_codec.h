// A codec that is declared by data instead of C++. docs/components.md lists the keys.
#pragma once

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// `definition` is {"Version": 1, "Fields": [{"Key": "Amount", "Type": "Integer", ...}, ...]}.
// Encoding gives each field that the document lacks its default.
absl::StatusOr<Codec<Document>> DataCodec(const Document& definition);

// The reverse, for the shape of a struct. Its codec accepts all that the struct's does, and more
// where that has validators or codecs of its own.
Document DefinitionOf(const Shape& shape);

}  // namespace worldkeep
