#include "records/packing/number_list.h"

#include <bit>
#include <utility>

namespace worldkeep {
namespace {

constexpr int kWidestPart = 15;  // of a binary part

// A number of order k is coded as n + 2^k: its top bit in unary, and the rest as it is.
int WidthOf(uint32_t number, int order) { return std::bit_width(number + (1U << order)) - 1; }

// By a sample. The cost has one minimum, or nearly so, and it is mostly at 0 or 1.
int BestOrder(std::span<const uint16_t> numbers) {
  const size_t stride = numbers.size() / 64 + 1;
  size_t best = SIZE_MAX;
  for (int order = 0; order <= kWidestPart; ++order) {
    size_t bits = 0;
    for (size_t i = 0; i < numbers.size(); i += stride)
      bits += 2 * WidthOf(numbers[i], order) - order;
    if (bits >= best) return order - 1;
    best = bits;
  }
  return kWidestPart;
}

class BitWriter {
 public:
  // `room` has two bytes for each call of Put, and kListSlack.
  explicit BitWriter(char* room) : room_(room) {}

  // At most 16 bits.
  void Put(uint64_t bits, size_t count) {
    pending_ |= bits << used_;
    used_ += count;
    StoreLittle(room_ + full_, 0, pending_);
    full_ += used_ / 8;
    pending_ >>= used_ / 8 * 8;
    used_ %= 8;
  }

  std::string_view view() const { return {room_, full_ + (used_ + 7) / 8}; }

 private:
  char* room_;
  size_t full_ = 0;  // bytes
  uint64_t pending_ = 0;
  size_t used_ = 0;  // bits of that
};

}  // namespace

void PutNumbers(std::span<const uint16_t> numbers, std::string& out) {
  if (numbers.empty()) return PutVarint(out, 0);
  const int order = BestOrder(numbers);
  std::string room(2 * (2 * numbers.size() + kListSlack), 0);
  BitWriter unary(room.data());
  BitWriter binary(room.data() + room.size() / 2);
  for (const uint16_t number : numbers) {
    const int width = WidthOf(number, order);
    unary.Put(1U << (width - order), width - order + 1);
    binary.Put(number + (1U << order) - (1U << width), width);
  }
  PutVarint(out, unary.view().size() << 4 | order);
  out.append(unary.view()).append(binary.view());
}

std::span<const uint16_t> ReadNumbers(ByteReader& reader, uint16_t* room) {
  const uint64_t header = reader.Varint();
  const uint32_t order = header & 15;
  const std::string_view unary = reader.Take(header >> 4);
  const std::string_view rest = reader.rest();
  uint16_t* next = room;
  size_t used = 0;     // bits of `rest`
  uint32_t last = -1;  // the last bit of `unary` that was set
  for (size_t at = 0; at < unary.size(); at += 8) {
    auto word = LoadLittle<uint64_t>(unary.data() + at, 0);
    if (unary.size() - at < 8) word &= (uint64_t{1} << 8 * (unary.size() - at)) - 1;
    for (; word != 0; word &= word - 1) {
      const uint32_t one = 8 * at + std::countr_zero(word);
      const uint32_t width = one - std::exchange(last, one) - 1 + order;
      if (width > kWidestPart || used / 8 > rest.size()) [[unlikely]] {
        reader.Fail();
        return {};
      }
      const uint32_t top = 1U << width;
      *next++ = (LoadLittle<uint32_t>(rest.data() + used / 8, 0) >> used % 8 & (top - 1)) + top -
                (1U << order);
      used += width;
    }
    if (next - room > kMaxListed) {
      reader.Fail();
      return {};
    }
  }
  reader.Take((used + 7) / 8);
  return {room, next};
}

}  // namespace worldkeep
