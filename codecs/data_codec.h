// A codec that is declared by data instead of C++. docs/components.md lists the keys.
#pragma once

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// `definition` is {"Version": 1, "Fields": [{"Key": "Amount", "Type": "Integer", ...}, ...]}.
// Encoding gives each field that the document lacks its default.
absl::StatusOr<Codec<Document>> DataCodec(const Document& definition);

}  // namespace worldkeep
