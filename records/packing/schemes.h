// The ways to pack a byte string. Each Pack gives nothing for content that is not of its shape, and
// is lossless on any other. Each Unpack gives exactly `size` bytes, or nothing if the data is
// malformed.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace worldkeep {

// A byte for each cell of a section.
std::optional<std::string> PackCells(std::string_view cells);
std::optional<std::string> UnpackCells(std::string_view data, size_t size);

// A few bytes for each cell of a 32 x 32 map.
std::optional<std::string> PackMap(std::string_view map);
std::optional<std::string> UnpackMap(std::string_view data, size_t size);

// The same, if it has at most 256 different values of four bytes.
std::optional<std::string> PackTabledMap(std::string_view map);
std::optional<std::string> UnpackTabledMap(std::string_view data, size_t size);

// The runs of an EnvironmentChunk.
std::optional<std::string> PackRuns(std::string_view runs);
std::optional<std::string> UnpackRuns(std::string_view data, size_t size);

// Cells, maps and runs, smaller and far slower. The first also takes two bytes for each cell, or a
// bit.
std::optional<std::string> PackDenseCells(std::string_view cells);
std::optional<std::string> UnpackDenseCells(std::string_view data, size_t size);
std::optional<std::string> PackDenseMap(std::string_view map);
std::optional<std::string> UnpackDenseMap(std::string_view data, size_t size);
std::optional<std::string> PackDenseRuns(std::string_view runs);
std::optional<std::string> UnpackDenseRuns(std::string_view data, size_t size);

}  // namespace worldkeep
