// Lists of small numbers in Exp-Golomb codes. They need no tables, which would cost a section more
// time and space than its cells. All unary parts come before all binary parts, so that decoding one
// number need not wait for the last.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "util/byte_io.h"

namespace worldkeep {

// The limit of a list's length, and of each number in it.
inline constexpr uint32_t kMaxListed = 1 << 15;
// So many readable bytes must follow what a reader is given.
inline constexpr size_t kListSlack = 8;

void PutNumbers(std::span<const uint16_t> numbers, std::string& out);

// `room` has kMaxListed + 64 places. Returns those that it has filled, or fails the reader.
std::span<const uint16_t> ReadNumbers(ByteReader& reader, uint16_t* room);

}  // namespace worldkeep
