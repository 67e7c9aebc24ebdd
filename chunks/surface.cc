#include "worldkeep/chunks/surface.h"

#include <cstring>

#include "util/errors.h"
#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {
namespace {

// An array or a vector of integers, as little-endian bytes.
template <class Integers>
Codec<Integers> AsBytes() {
  constexpr size_t kWidth = sizeof(typename Integers::value_type);
  return ConvertedCodec<Integers>(
      DefaultCodec<Bytes>(),
      [](const Integers& integers) {
        if (integers.empty()) return Bytes();
        return Bytes({reinterpret_cast<const char*>(integers.data()), integers.size() * kWidth});
      },
      [](const Bytes& bytes) -> absl::StatusOr<Integers> {
        Integers integers{};
        if constexpr (requires { integers.resize(0); }) integers.resize(bytes.size() / kWidth);
        if (bytes.size() != integers.size() * kWidth) {
          return Invalid("has {} bytes, not {}", bytes.size(), integers.size() * kWidth);
        }
        if (!bytes.empty()) std::memcpy(integers.data(), bytes.data(), bytes.size());
        return integers;
      });
}

}  // namespace

Codec<BlockChunk> BlockChunk::MakeCodec() {
  return BuilderCodec<BlockChunk>()
      .Version(3)
      .Field("Heights", &BlockChunk::heights, AsBytes<decltype(heights)>(), Required())
      .Field("Tints", &BlockChunk::tints, AsBytes<decltype(tints)>())
      .Field("NeedsPhysics", &BlockChunk::needs_physics, OmitDefault())
      .Field("HeightTable", &BlockChunk::height_table, AsBytes<decltype(height_table)>(),
             OmitDefault())
      .Field("TintTable", &BlockChunk::tint_table, AsBytes<decltype(tint_table)>(), OmitDefault())
      .Field("NoHeight", &BlockChunk::no_height, OmitDefault());
}

}  // namespace worldkeep
