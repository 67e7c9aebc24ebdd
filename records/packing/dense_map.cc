// Each byte of a value is coded as its difference from a prediction, in the light of the slopes
// around it and of how the cell's other bytes have differed.
#include <algorithm>
#include <bit>

#include "records/packing/mixing_coder.h"
#include "records/packing/schemes.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep {
namespace {

constexpr size_t kWidestValue = 4;

bool IsMapSize(size_t size) {
  return size % kMapCells == 0 && size > 0 && size <= kWidestValue * kMapCells;
}

void CodeMap(MixingCoder& coder, std::string& map) {
  const int width = static_cast<int>(map.size()) / kMapCells;
  auto* bytes = reinterpret_cast<uint8_t*>(map.data());
  for (int cell = 0; cell < kMapCells; ++cell) {
    const int x = cell % kSectionSize;
    const int z = cell / kSectionSize;
    std::array<int, 2> misses{};  // of the two bytes before
    int step = 0;                 // from the left, of the byte before
    for (int plane = 0; plane < width; ++plane) {
      const auto near = [&](int dx, int dz, int otherwise) -> int {
        return x + dx < 0 || x + dx >= kSectionSize || z + dz < 0
                   ? otherwise
                   : bytes[(cell + dx + dz * kSectionSize) * width + plane];
      };
      const int left = near(-1, 0, near(0, -1, 0));
      const int behind = near(0, -1, left);
      const int corner = near(-1, -1, behind);
      const int guess =
          std::clamp(left + behind - corner, std::min(left, behind), std::max(left, behind));
      const auto off = [guess](int value, int most) {
        return std::clamp(value - guess, -most, most);
      };
      const int right = near(1, -1, behind);
      const int far_left = near(-2, 0, left);
      const int far_behind = near(0, -2, behind);
      const int roughness = std::abs(left - corner) + std::abs(behind - corner) +
                            std::abs(right - behind) + std::abs(far_left - left) +
                            std::abs(far_behind - behind);
      uint8_t& byte = bytes[cell * width + plane];
      const int miss = coder.Number(
          static_cast<int8_t>(byte - guess), plane == 0 ? 0 : 3,
          {ContextOf(plane, std::bit_width<unsigned>(roughness), misses[0] != 0),
           ContextOf(plane, off(left, 2), off(behind, 2), off(corner, 2), off(right, 2)),
           ContextOf(plane > 0, off(left, 40), off(behind, 40), misses[0]),
           ContextOf(plane, misses[0], misses[1], std::min(roughness, 2)),
           ContextOf(plane, guess, step),
           ContextOf(plane, off(far_left, 1), off(far_behind, 1), off(left, 1), off(behind, 1),
                     off(right, 1), off(near(2, -1, right), 1)),
           ContextOf(plane, off(right, 40), off(left + behind - corner, 40))});
      byte = guess + static_cast<uint8_t>(miss);
      misses = {miss, misses[0]};
      step = byte - left;
    }
  }
}

}  // namespace

std::optional<std::string> PackDenseMap(std::string_view map) {
  if (!IsMapSize(map.size())) return std::nullopt;
  MixingCoder coder(std::nullopt);
  std::string content(map);
  CodeMap(coder, content);
  return coder.Finish();
}

std::optional<std::string> UnpackDenseMap(std::string_view data, size_t size) {
  if (!IsMapSize(size)) return std::nullopt;
  MixingCoder coder(data);
  std::string content(size, '\0');
  CodeMap(coder, content);
  return coder.done() ? std::optional(std::move(content)) : std::nullopt;
}

}  // namespace worldkeep
