// What a payload would cost to unpack, for the limits of a commit.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"

namespace worldkeep {

// The UnpackedSize of a payload's document, without unpacking it.
absl::StatusOr<size_t> UnpackedSizeOf(std::string_view payload);

}  // namespace worldkeep
