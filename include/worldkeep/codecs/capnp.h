// The Cap'n Proto form of a Document: the Payload of proto/document.capnp.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// Fails beyond 64 MiB, where each value counts for 32 bytes more than its content.
absl::StatusOr<std::string> ToCapnp(const Document& document);

// Reads what ToCapnp wrote. A malformed payload is INVALID_ARGUMENT. One from a later release is
// UNIMPLEMENTED, as is a stored record whose cells are packed: WorldStorage reads those.
absl::StatusOr<Document> FromCapnp(std::string_view payload);

}  // namespace worldkeep
