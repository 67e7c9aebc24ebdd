// Packs the byte strings of a record by schemes made for what they hold. Each is lossless on any
// input that it takes, so the choice among them affects size and speed alone. docs/formats.md has
// the layouts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "codecs/blob_packer.h"

namespace worldkeep {

// Packs with the fast schemes. Unpacks both those and the dense ones.
class VoxelPacker : public BlobPacker {
 public:
  Packed Pack(std::string_view key, std::string_view content) const override;
  absl::StatusOr<std::string> Unpack(uint16_t packing, std::string_view data,
                                     size_t size) const override;
};

// Unpacks to zeros the cells, maps and runs, which are most of the work.
class SkippingPacker final : public VoxelPacker {
 public:
  absl::StatusOr<std::string> Unpack(uint16_t packing, std::string_view data,
                                     size_t size) const override;
};

// Leaves the cells, maps and runs empty.
class OutlinePacker final : public VoxelPacker {
 public:
  absl::StatusOr<std::string> Unpack(uint16_t packing, std::string_view data,
                                     size_t size) const override;
};

// The same document in the dense packing, checked by unpacking it. Nothing if it is dense already,
// or would not shrink.
absl::StatusOr<std::optional<std::string>> RepackDense(std::string_view payload);

// Whether both unpack, and to the same document.
bool SamePayloads(std::string_view payload, std::string_view other);

}  // namespace worldkeep
