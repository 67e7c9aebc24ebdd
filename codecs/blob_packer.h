// The Cap'n Proto form of a Document, with its byte strings packed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "worldkeep/codecs/capnp.h"

namespace worldkeep {

// The most that one payload may unpack to. Each value counts for 32 bytes beyond its content.
inline constexpr size_t kMaxUnpackedBytes = size_t{64} << 20;

// Shrinks the byte strings of a payload. This one leaves them as they are.
class BlobPacker {
 public:
  struct Packed {
    uint16_t packing = 0;  // 0: not packed, and `data` is unused
    std::string data;
  };

  virtual ~BlobPacker() = default;

  // `key` is that of the field that holds the bytes; it is empty for the payload's own text.
  virtual Packed Pack(std::string_view key, std::string_view content) const;

  // Returns exactly `size` bytes, or fails.
  virtual absl::StatusOr<std::string> Unpack(uint16_t packing, std::string_view data,
                                             size_t size) const;
};

absl::StatusOr<std::string> ToCapnp(const Document& document, const BlobPacker& packer);
absl::StatusOr<Document> FromCapnp(std::string_view payload, const BlobPacker& packer);
// `before` is given the document's UnpackedSize before anything is unpacked.
absl::StatusOr<Document> FromCapnp(std::string_view payload, const BlobPacker& packer,
                                   absl::FunctionRef<void(size_t)> before);
// The same size, without unpacking the payload at all.
absl::StatusOr<size_t> UnpackedSizeOf(std::string_view payload);

}  // namespace worldkeep
