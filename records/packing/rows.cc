#include "records/packing/rows.h"

#include <algorithm>
#include <bit>

#include "util/byte_io.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "records/packing/rows.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace worldkeep::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<uint8_t, kSectionSize>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

// Where a row and its neighbours begin. One that lies outside the section is replaced by another.
struct Step {
  int16_t row, behind, below, below_behind;
};

constexpr Step StepAt(int y, int z) {
  const int row = y * kMapCells + z * kSectionSize;
  const int below = y > 0 ? row - kMapCells : z > 0 ? row - kSectionSize : -2 * kSectionSize;
  return {static_cast<int16_t>(row), static_cast<int16_t>(z > 0 ? row - kSectionSize : below),
          static_cast<int16_t>(below),
          static_cast<int16_t>(y > 0 && z > 0 ? below - kSectionSize : below)};
}

// By diagonals, so that no row depends on the one before and the processor can overlap them.
constexpr std::array<Step, kRows> kSteps = [] {
  std::array<Step, kRows> steps{};
  size_t next = 0;
  for (int sum = 0; sum < 2 * kSectionSize - 1; ++sum) {
    for (int y = std::max(0, sum - kSectionSize + 1); y <= std::min(sum, kSectionSize - 1); ++y)
      steps[next++] = StepAt(y, sum - y);
  }
  return steps;
}();

HWY_INLINE uint32_t BitsOf(Mask mask) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(Tag(), mask, bytes.data());
  return LoadLittle<uint32_t>(bytes.data(), 0);
}

HWY_INLINE Mask MaskOf(uint64_t bits) {
  std::array<uint8_t, 8> bytes{};
  StoreLittle(bytes.data(), 0, bits);
  return hn::LoadMaskBits(Tag(), bytes.data());
}

// Spreads the lowest bits over the places that `places` has set.
HWY_INLINE uint32_t Deposit(uint32_t bits, uint32_t places) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return _pdep_u32(bits, places);
#else
  uint32_t result = 0;
  for (; places != 0; places &= places - 1, bits >>= 1)
    result |= (bits & 1) << std::countr_zero(places);
  return result;
#endif
}

HWY_INLINE uint32_t Extract(uint32_t bits, uint32_t places) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return _pext_u32(bits, places);
#else
  uint32_t result = 0;
  for (int i = 0; places != 0; places &= places - 1)
    result |= (bits >> std::countr_zero(places) & 1) << i++;
  return result;
#endif
}

struct Guess {
  Vector behind;
  Vector second;
  uint32_t from_below;  // the second guess is the cell below
  uint32_t steady;      // that cell equals the one behind it

  HWY_INLINE std::array<uint32_t, kFlagKinds> Kinds(uint32_t flagged) const {
    return {flagged & ~from_below, flagged & from_below & steady, flagged & from_below & ~steady};
  }
};

// The second guess is the first that differs from the cell behind: the cell below, behind and
// right, behind and left.
HWY_INLINE Guess GuessAt(const uint8_t* cells, Step step, size_t x) {
  const Tag tag;
  const Vector xs = hn::Iota(tag, x);
  const Vector behind = hn::Load(tag, cells + step.behind + x);
  const Vector below = hn::Load(tag, cells + step.below + x);
  const Vector left = hn::IfThenElse(hn::Eq(xs, hn::Zero(tag)), behind,
                                     hn::LoadU(tag, cells + step.behind + x - 1));
  const Vector right = hn::LoadU(tag, cells + step.behind + x + 1);
  const Vector side = hn::IfThenElse(
      hn::Or(hn::Eq(right, behind), hn::Eq(xs, hn::Set(tag, kSectionSize - 1))), left, right);
  const Mask same = hn::Eq(below, behind);
  return {behind, hn::IfThenElse(same, side, below), ~BitsOf(same),
          BitsOf(hn::Eq(below, hn::Load(tag, cells + step.below_behind + x)))};
}

HWY_INLINE uint32_t Differing(Vector a, Vector b) { return BitsOf(hn::Not(hn::Eq(a, b))); }

void Compare(const PaddedCells& padded, int bottom, int top, Survey& survey) {
  const Tag tag;
  const uint8_t* cells = padded.cells();
  const Vector background = hn::Set(tag, cells[-1]);
  Vector largest = hn::Zero(tag);
  survey = {};
  int misses = 0;
  int foreground_runs = 0;
  for (int row = bottom * kSectionSize; row < top * kSectionSize; ++row) {
    const Step step = StepAt(row / kSectionSize, row % kSectionSize);
    for (size_t x = 0; x < kSectionSize; x += hn::Lanes(tag)) {
      const Vector own = hn::Load(tag, cells + step.row + x);
      const Guess guess = GuessAt(cells, step, x);
      const uint32_t changed = Differing(own, guess.behind);
      const uint32_t foreground = Differing(own, background);
      const auto kinds = guess.Kinds(Differing(guess.second, guess.behind));
      survey.changed[row] |= changed << x;
      const uint32_t missed = changed & Differing(own, guess.second);
      survey.missed[row] |= missed << x;
      misses += static_cast<int>(hwy::PopCount(missed));
      survey.foreground[row] |= foreground << x;
      for (int kind = 0; kind < kFlagKinds; ++kind) survey.flagged[kind][row] |= kinds[kind] << x;
      const uint32_t as_before = BitsOf(hn::Eq(own, hn::LoadU(tag, cells + step.row + x - 1)));
      survey.as_before[row] |= as_before << x;
      foreground_runs += static_cast<int>(hwy::PopCount(foreground & ~as_before));
      largest = hn::Max(largest, own);
    }
  }
  survey.misses = misses;
  survey.foreground_runs = foreground_runs;
  survey.has_unknown = !hn::AllFalse(tag, hn::Eq(largest, hn::Set(tag, kUnknownCell)));
}

void Gather(const Survey& survey, const RowMasks& listed, AllFlags& flags) {
  std::array<uint64_t, kFlagKinds> pending{};
  std::array<uint32_t, kFlagKinds> counts{};
  std::array<uint32_t, kFlagKinds> ones{};
  for (const Step step : kSteps) {
    const int row = step.row / kSectionSize;
    if ((survey.flagged[0][row] | survey.flagged[1][row] | survey.flagged[2][row]) == 0) continue;
    HWY_UNROLL(3)
    for (int kind = 0; kind < kFlagKinds; ++kind) {
      const uint32_t places = survey.flagged[kind][row] & ~listed[row];
      const uint32_t bits = Extract(survey.changed[row], places);
      const uint32_t added = hwy::PopCount(places);
      pending[kind] |= uint64_t{bits} << counts[kind] % 8;
      StoreLittle(flags[kind].bits.data() + counts[kind] / 8, 0, pending[kind]);
      pending[kind] >>= (counts[kind] % 8 + added) / 8 * 8;
      counts[kind] += added;
      ones[kind] += hwy::PopCount(bits);
    }
  }
  for (int kind = 0; kind < kFlagKinds; ++kind) {
    flags[kind].count = counts[kind];
    flags[kind].ones = ones[kind];
  }
}

HWY_INLINE void FillRow(Step step, const AllFlags& flags, std::array<size_t, kFlagKinds>& used,
                        uint8_t* cells) {
  const Tag tag;
  for (size_t x = 0; x < kSectionSize; x += hn::Lanes(tag)) {
    const Vector own = hn::Load(tag, cells + step.row + x);
    const Mask unknown = hn::Eq(own, hn::Set(tag, kUnknownCell));
    const Guess guess = GuessAt(cells, step, x);
    const auto kinds = guess.Kinds(BitsOf(hn::AndNot(hn::Eq(guess.second, guess.behind), unknown)));
    uint32_t holds = 0;
    HWY_UNROLL(3)
    for (int kind = 0; kind < kFlagKinds; ++kind) {
      holds |= Deposit(
          LoadLittle<uint64_t>(flags[kind].bits.data() + used[kind] / 8, 0) >> used[kind] % 8,
          kinds[kind]);
      used[kind] += hwy::PopCount(kinds[kind]);
    }
    hn::Store(
        hn::IfThenElse(unknown, hn::IfThenElse(MaskOf(holds), guess.second, guess.behind), own),
        tag, cells + step.row + x);
  }
}

void Fill(const AllFlags& flags, int bottom, int top, PaddedCells& padded) {
  uint8_t* cells = padded.cells();
  std::array<size_t, kFlagKinds> used{};
  for (const Step *next = kSteps.begin(), *end = next; end != kSteps.end(); next = end) {
    // One diagonal, whose layers rise.
    const int lowest = next->row / kMapCells;
    const int count = next->row % kMapCells / kSectionSize - lowest + 1;
    end = next + count;
    const Step* last = next + std::clamp(top - lowest, 0, count);
    for (next += std::clamp(bottom - lowest, 0, count); next < last; ++next)
      FillRow(*next, flags, used, cells);
  }
}

}  // namespace
}  // namespace worldkeep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace worldkeep {

HWY_EXPORT(Compare);
HWY_EXPORT(Gather);
HWY_EXPORT(Fill);

void SurveyRows(const PaddedCells& cells, int bottom, int top, Survey& survey) {
  HWY_DYNAMIC_DISPATCH(Compare)(cells, bottom, top, survey);
}

void GatherFlags(const Survey& survey, const RowMasks& listed, AllFlags& flags) {
  HWY_DYNAMIC_DISPATCH(Gather)(survey, listed, flags);
}

void GuessRows(const AllFlags& flags, int bottom, int top, PaddedCells& cells) {
  HWY_DYNAMIC_DISPATCH(Fill)(flags, bottom, top, cells);
}

}  // namespace worldkeep
#endif
