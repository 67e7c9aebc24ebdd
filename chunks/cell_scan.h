// Passes over a whole section, in vector code.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace worldkeep {

// Each takes a multiple of 1,024 bytes.
uint8_t LargestByte(std::string_view bytes);
int CountBits(std::string_view bytes);
// How often each value occurs.
std::array<int, 256> CountBytes(std::string_view bytes);

}  // namespace worldkeep
