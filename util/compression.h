// zstd, with contexts that each thread reuses.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace worldkeep {

// One frame of the parts joined. Each part gets entropy tables of its own.
std::string Compress(std::initializer_list<std::string_view> parts, int level);

// Fails on a frame that holds more than `max_size` bytes; if it states so, before allocating.
// It calls NeedMemory for a large one.
absl::StatusOr<std::string> Decompress(std::string_view frame, size_t max_size);

}  // namespace worldkeep
