#include "worldkeep/chunks/ticking_set.h"

#include <bit>

#include "chunks/cell_scan.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {

absl::StatusOr<TickingSet> TickingSet::FromBytes(Bytes bits) {
  if (!bits.empty() && bits.size() != kBytes) {
    return Invalid("has {} bytes, not {}", bits.size(), kBytes);
  }
  TickingSet set;
  set.size_ = CountBits(bits.view());
  if (set.size_ > 0) set.bits_ = std::move(bits);
  return set;
}

Codec<TickingSet> TickingSet::MakeCodec() {
  return ConvertedCodec<TickingSet>(
      DefaultCodec<Bytes>(), [](const TickingSet& set) { return set.bits_; }, FromBytes);
}

bool TickingSet::Set(int cell, bool ticking) {
  if (Contains(cell) == ticking) return false;
  std::string& bits = bits_.Edit();
  bits.resize(kBytes);
  bits[cell >> 3] = static_cast<char>(bits[cell >> 3] ^ (1 << (cell & 7)));
  size_ += ticking ? 1 : -1;
  if (size_ == 0) bits_ = Bytes();
  return true;
}

std::vector<uint16_t> TickingSet::Cells() const {
  std::vector<uint16_t> cells;
  cells.reserve(size_);
  const uint8_t* bits = bits_.data();
  for (size_t i = 0; std::ssize(cells) < size_; ++i) {
    for (auto word = LoadLittle<uint64_t>(bits, i); word != 0; word &= word - 1) {
      cells.push_back(i * 64 + std::countr_zero(word));
    }
  }
  return cells;
}

}  // namespace worldkeep
