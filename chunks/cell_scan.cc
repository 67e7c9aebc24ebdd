#include "chunks/cell_scan.h"

#include <algorithm>
#include <array>

#include "util/byte_io.h"
#include "worldkeep/chunks/coordinates.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "chunks/cell_scan.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace worldkeep::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

uint8_t Largest(const uint8_t* bytes, size_t size) {
  constexpr size_t kMaxLanes = 64;
  const hn::CappedTag<uint8_t, kMaxLanes> tag;
  const size_t lanes = hn::Lanes(tag);
  auto largest = hn::Zero(tag);
  for (size_t i = 0; i < size; i += 4 * lanes) {
    const uint8_t* at = bytes + i;
    largest = hn::Max(
        largest, hn::Max(hn::Max(hn::LoadU(tag, at), hn::LoadU(tag, at + lanes)),
                         hn::Max(hn::LoadU(tag, at + 2 * lanes), hn::LoadU(tag, at + 3 * lanes))));
  }
  std::array<uint8_t, kMaxLanes> each{};
  hn::StoreU(largest, tag, each.data());
  return std::ranges::max(each);
}

size_t Count(const char* bytes, size_t size) {
  size_t count = 0;
  for (size_t i = 0; i < size / 8; ++i) count += hwy::PopCount(LoadLittle<uint64_t>(bytes, i));
  return count;
}

HWY_INLINE int CountInLayer(const uint8_t* layer, uint8_t value) {
  const hn::CappedTag<uint8_t, 64> tag;
  size_t count = 0;
  HWY_UNROLL(8)
  for (size_t i = 0; i < kMapCells; i += hn::Lanes(tag))
    count += hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, layer + i), hn::Set(tag, value)));
  return static_cast<int>(count);
}

// Most layers have one value, and the others few, which are mostly small.
void Tally(const uint8_t* bytes, size_t size, int* counts) {
  for (const uint8_t* layer = bytes; layer < bytes + size; layer += kMapCells) {
    int counted = CountInLayer(layer, *layer);
    counts[*layer] += counted;
    for (int value = 0; counted < kMapCells; ++value) {
      const int count = value == *layer ? 0 : CountInLayer(layer, value);
      counts[value] += count;
      counted += count;
    }
  }
}

}  // namespace
}  // namespace worldkeep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace worldkeep {

HWY_EXPORT(Largest);
HWY_EXPORT(Count);
HWY_EXPORT(Tally);

uint8_t LargestByte(std::string_view bytes) {
  return HWY_DYNAMIC_DISPATCH(Largest)(reinterpret_cast<const uint8_t*>(bytes.data()),
                                       bytes.size());
}

int CountBits(std::string_view bytes) {
  return static_cast<int>(HWY_DYNAMIC_DISPATCH(Count)(bytes.data(), bytes.size()));
}

std::array<int, 256> CountBytes(std::string_view bytes) {
  std::array<int, 256> counts{};
  const auto tally = HWY_DYNAMIC_DISPATCH(Tally);
  tally(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), counts.data());
  return counts;
}

}  // namespace worldkeep
#endif
