// The vector half of PackCells. Most cells equal the cell behind them, and most others one second
// guess, which the rows behind and below give. Where there is such a guess, a flag says whether it
// holds.
#pragma once

#include <array>
#include <cstdint>

#include "worldkeep/chunks/coordinates.h"

namespace worldkeep {

inline constexpr int kRows = kSectionCells / kSectionSize;
// No cell may have this value.
inline constexpr uint8_t kUnknownCell = 255;
// Flags are kept apart by how likely they are to be set.
inline constexpr int kFlagKinds = 3;

// A bit for each cell, row by row.
using RowMasks = std::array<uint32_t, kRows>;

struct PaddedCells {
  static constexpr int kBefore = 3 * kSectionSize;

  // Before the cells lies what the first row is guessed from. After them is room to write beyond
  // the end.
  uint8_t* cells() { return bytes.data() + kBefore; }
  const uint8_t* cells() const { return bytes.data() + kBefore; }

  alignas(64) std::array<uint8_t, kBefore + kSectionCells + 3 * kSectionSize> bytes;
};

struct Flags {
  std::array<uint8_t, kSectionCells / 8 + 16> bits;
  uint32_t count;
  uint32_t ones;
};
using AllFlags = std::array<Flags, kFlagKinds>;

struct Survey {
  RowMasks changed;  // not as the cell behind
  RowMasks missed;   // nor as the second guess
  RowMasks foreground;
  RowMasks as_before;  // as the cell before it in the array
  std::array<RowMasks, kFlagKinds> flagged;
  int misses;
  int foreground_runs;
  bool has_unknown;
};

// Of the layers from `bottom` up to and without `top`. What lies before the cells is the
// background.
void SurveyRows(const PaddedCells& cells, int bottom, int top, Survey& survey);
// Of the cells that are not `listed`. `flags` starts as zeros.
void GatherFlags(const Survey& survey, const RowMasks& listed, AllFlags& flags);
// Gives a value to each cell of those layers that is kUnknownCell.
void GuessRows(const AllFlags& flags, int bottom, int top, PaddedCells& cells);

}  // namespace worldkeep
