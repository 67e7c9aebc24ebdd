// Packs the byte strings of a record by schemes made for what they hold. Each is lossless on any
// input that it takes, so the choice among them affects size alone. docs/formats.md has the
// layouts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "worldkeep/codecs/capnp.h"

namespace worldkeep {

// These numbers are stored.
enum class Packing : uint16_t { kNone = 0, kZstd = 1, kRows = 2, kMap = 3, kRuns = 4 };

class VoxelPacker final : public BlobPacker {
 public:
  Packed Pack(std::string_view key, std::string_view content) const override;
  absl::StatusOr<std::string> Unpack(uint16_t packing, std::string_view data,
                                     size_t size) const override;
};

// Each Pack returns nothing for content that is not of its shape.

// A byte for each cell of one or more sections.
std::optional<std::string> PackRows(std::string_view cells);
absl::StatusOr<std::string> UnpackRows(std::string_view data, size_t size);

// A few bytes for each cell of a 32 x 32 map.
std::optional<std::string> PackMap(std::string_view map);
absl::StatusOr<std::string> UnpackMap(std::string_view data, size_t size);

// The runs of an EnvironmentChunk.
std::optional<std::string> PackRuns(std::string_view runs);
absl::StatusOr<std::string> UnpackRuns(std::string_view data, size_t size);

}  // namespace worldkeep
