// Passes over a whole section, in vector code.
#pragma once

#include <cstdint>
#include <string_view>

namespace worldkeep {

// Both take a multiple of 256 bytes.
uint8_t LargestByte(std::string_view bytes);
int CountBits(std::string_view bytes);

}  // namespace worldkeep
