// Each cell is asked whether it equals one neighbour after another, in the light of which other
// neighbours do.
#include <algorithm>

#include "records/packing/mixing_coder.h"
#include "records/packing/schemes.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep {
namespace {

constexpr size_t kBitsSize = kSectionCells / 8;

// The section has a margin, which repeats its edges where those are known.
constexpr int kMargin = 2;
constexpr int kZ = kSectionSize + 2 * kMargin;
constexpr int kY = kZ * kZ;

// Those that are tried as values come first.
constexpr std::array<int, 16> kNeighbours = {
    -kZ,      -1, -kY,     1 - kZ,  kZ - kY, 1 - kY,      -1 - kZ,     -1 - kY,
    -kZ - kY, -2, -2 * kZ, -2 * kY, 2 - kZ,  1 + kZ - kY, 1 - kZ - kY, 1 - 2 * kZ};
constexpr size_t kCandidates = 7;

class SectionCoder {
 public:
  explicit SectionCoder(MixingCoder& coder)
      : coder_(coder), grid_(size_t{kY} * (kSectionSize + kMargin)) {}

  void Code(uint8_t* cells) {
    for (int y = 0; y < kSectionSize; ++y) {
      uint8_t* layer = &grid_[size_t{kY} * (y + kMargin)];
      std::copy_n(layer - kY, kY, layer);
      for (int z = 0; z < kSectionSize; ++z)
        CodeRow(cells + IndexInSection(0, y, z), layer + ptrdiff_t{z + kMargin} * kZ + kMargin);
      const auto repeat = [layer](ptrdiff_t from, ptrdiff_t to) {
        std::copy_n(layer + from * kZ, kZ, layer + to * kZ);
      };
      for (int i = 0; i < kMargin; ++i) {
        repeat(kMargin, i);
        repeat(kMargin + kSectionSize - 1, kMargin + kSectionSize + i);
      }
    }
  }

 private:
  // Most cells have all their neighbours alike, and one bit says whether each such cell of a row is
  // so too.
  void CodeRow(uint8_t* cells, uint8_t* row) {
    const uint8_t* behind = row - kZ;
    std::array<uint8_t, kSectionSize> unrest{};
#pragma GCC unroll 16
    for (const int offset : kNeighbours) {
      for (int x = 0; offset < -kMargin && x < kSectionSize; ++x)
        unrest[x] |= row[x + offset] ^ behind[x];
    }
    const auto is_calm = [&](int x) {
      return (unrest[x] | (row[x - 1] ^ behind[x]) | (row[x - 2] ^ behind[x])) == 0;
    };
    std::fill_n(row - kMargin, kMargin, behind[0]);
    std::copy_n(cells, kSectionSize, row);
    uint8_t calm = 0;
    uint8_t surprises = 0;
    for (int x = 0; x < kSectionSize; ++x) {
      calm += unrest[x] == 0 ? 1 : 0;
      surprises |= is_calm(x) ? row[x] ^ behind[x] : 0;
    }
    surprised_ = coder_.PlainBit(surprises != 0, ContextOf(0, calm / 8, surprised_, behind[0]));
    if (calm == kSectionSize && !surprised_) {
      std::copy_n(behind, kSectionSize, row);
    } else {
      for (int x = 0; x < kSectionSize; ++x)
        row[x] = !surprised_ && is_calm(x) ? behind[x] : CodeCell(cells[x], row + x);
    }
    std::fill_n(row - kMargin, kMargin, row[0]);
    std::fill_n(row + kSectionSize, kMargin, row[kSectionSize - 1]);
    std::copy_n(row, kSectionSize, cells);
  }

  static uint32_t VotesFor(uint8_t value, const uint8_t* at) {
    uint32_t votes = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < kNeighbours.size(); ++i)
      votes |= (at[kNeighbours[i]] == value ? 1U : 0) << i;
    return votes;
  }

  uint8_t CodeCell(uint8_t value, const uint8_t* at) {
    const uint8_t behind = at[-kZ];
    const uint8_t left = at[-1];
    const uint8_t below = at[-kY];
    size_t turn = 0;
    uint32_t refused = 0;
    for (size_t i = 0; i < kCandidates; ++i) {
      if ((refused >> i & 1) != 0) continue;
      const uint8_t guess = at[kNeighbours[i]];
      const uint32_t votes = VotesFor(guess, at);
      const uint32_t near = votes & 15;
      const bool holds =
          votes == UINT16_MAX
              ? coder_.PlainBit(value == guess, ContextOf(1, guess))
              : coder_.Bit(
                    value == guess, turn == 0 ? votes >> 1 & 3 : std::min<size_t>(3 + turn, 5),
                    {ContextOf(turn, votes & 0x1ff), ContextOf(turn, guess, near),
                     ContextOf(turn, guess, below, near & 3), ContextOf(guess, behind, left, below),
                     ContextOf(turn, guess, (at - grid_.data()) / kY, near & 7)},
                    votes, kNeighbours.size());
      if (holds) return guess;
      refused |= votes;
      ++turn;
    }
    // What is new here is often what was new last time in the same surroundings.
    uint8_t& recent = recent_[behind];
    if ((VotesFor(recent, at) & ((1 << kCandidates) - 1)) == 0 &&
        coder_.Bit(value == recent, 6,
                   {ContextOf(turn), ContextOf(recent, behind), ContextOf(recent, below),
                    ContextOf(recent == last_, VotesFor(recent, at))}))
      return last_ = recent;
    return last_ = recent =
               coder_.Byte(value, 7, {0, behind, below, last_, ContextOf(left, behind, below)});
  }

  MixingCoder& coder_;
  std::vector<uint8_t> grid_;
  std::array<uint8_t, 256> recent_{};  // by the cell behind
  uint8_t last_ = 0;
  bool surprised_ = false;  // in the row before
};

bool Fits(size_t size) {
  return size == kBitsSize || size == kSectionCells || size == size_t{2} * kSectionCells;
}

void Code(MixingCoder& coder, std::string& content) {
  auto* bytes = reinterpret_cast<uint8_t*>(content.data());
  if (content.size() != kBitsSize) {
    for (size_t at = 0; at < content.size(); at += kSectionCells)
      SectionCoder(coder).Code(bytes + at);
    return;
  }
  std::vector<uint8_t> cells(kSectionCells);
  for (size_t i = 0; i < cells.size(); ++i) cells[i] = bytes[i / 8] >> i % 8 & 1;
  SectionCoder(coder).Code(cells.data());
  for (size_t i = 0; i < cells.size(); ++i) bytes[i / 8] |= (cells[i] & 1) << i % 8;
}

}  // namespace

std::optional<std::string> PackDenseCells(std::string_view cells) {
  if (!Fits(cells.size())) return std::nullopt;
  MixingCoder coder(std::nullopt);
  std::string content(cells);
  Code(coder, content);
  return coder.Finish();
}

std::optional<std::string> UnpackDenseCells(std::string_view data, size_t size) {
  if (!Fits(size)) return std::nullopt;
  MixingCoder coder(data);
  std::string content(size, '\0');
  Code(coder, content);
  return coder.done() ? std::optional(std::move(content)) : std::nullopt;
}

}  // namespace worldkeep
