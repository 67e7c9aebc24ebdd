// The binary "Data" of Hytale's components, to and from the model.
//
// Reading is lenient about what writing would recompute, such as counts and trailing bytes. A
// caller that must lose nothing writes the result again and compares.
#pragma once

#include <string>
#include <string_view>

#include "worldkeep/chunks/environment.h"
#include "worldkeep/chunks/section.h"
#include "worldkeep/chunks/surface.h"

namespace worldkeep::hytale {

// Block, version 6.
absl::Status ReadPayload(std::string_view data, BlockSection& section);
std::string WritePayload(const BlockSection& section);

absl::Status ReadPayload(std::string_view data, FluidSection& section);
std::string WritePayload(const FluidSection& section);

absl::Status ReadPayload(std::string_view data, BlockPhysics& physics);
std::string WritePayload(const BlockPhysics& physics);

// BlockChunk, version 3.
absl::Status ReadPayload(std::string_view data, BlockChunk& surface);
std::string WritePayload(const BlockChunk& surface);
// Its heights follow the first byte. Their size, as their start states it.
size_t HeightMapBytes(std::string_view start);

absl::Status ReadPayload(std::string_view data, EnvironmentChunk& environments);
std::string WritePayload(const EnvironmentChunk& environments);

}  // namespace worldkeep::hytale
