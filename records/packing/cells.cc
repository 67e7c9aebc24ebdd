// A section as a list of runs. The other cells are either all the background, or guessed as rows.h
// says.
#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "records/packing/number_list.h"
#include "records/packing/rows.h"
#include "records/packing/schemes.h"

namespace worldkeep {
namespace {

// Bits of the first byte. The next three say that a kind of flags lists its zeros, not its ones.
constexpr uint8_t kGuessed = 1;
constexpr uint8_t kInverted = 2;

constexpr size_t kShortRun = 16;

// A run's value is 0 for that of the run before, or else one more than its place in `values`.
struct Runs {
  std::vector<uint16_t> gaps;
  std::vector<uint16_t> lengths;  // less one
  std::vector<uint8_t> values;
  RowMasks listed{};
};

// Too large for the stack of a thread that is not ours.
struct Scratch {
  PaddedCells padded;
  AllFlags flags;
  Survey survey;
  std::array<std::array<uint16_t, kMaxListed + 64>, 3> lists;
  std::string data;
};

Scratch& ThreadScratch() {
  thread_local const auto kScratch = std::make_unique_for_overwrite<Scratch>();
  return *kScratch;
}

// Any value would do; the commonest does best.
uint8_t Background(std::string_view cells) {
  constexpr size_t kStride = 131;
  std::array<uint16_t, 256> counts{};
  for (size_t i = 0; i < cells.size(); i += kStride) ++counts[static_cast<uint8_t>(cells[i])];
  return std::ranges::max_element(counts) - counts.begin();
}

// The layers outside which all is background.
struct Layers {
  uint8_t bottom = 0;
  uint8_t top = kSectionSize;  // the first above
};

Layers LayersOf(std::string_view cells, uint8_t background) {
  std::array<char, kMapCells> blank;
  blank.fill(static_cast<char>(background));
  const auto is_blank = [&](size_t layer) {
    return cells.substr(layer * kMapCells, kMapCells) == std::string_view(blank.data(), kMapCells);
  };
  Layers layers;
  while (layers.top > 0 && is_blank(layers.top - 1)) --layers.top;
  while (layers.bottom < layers.top && is_blank(layers.bottom)) ++layers.bottom;
  return layers;
}

// Lists the cells from `start` on, as far as `extents` and their value go. Returns the end.
int ListRun(int start, const RowMasks& as_before, const RowMasks& extents, RowMasks& listed) {
  uint32_t first = 1U << start % kSectionSize;
  uint32_t rest = 0 - first;
  for (int row = start / kSectionSize; row < kRows; ++row, first = 0, rest = UINT32_MAX) {
    const uint32_t stops = rest & ~((as_before[row] & extents[row]) | first);
    listed[row] |= rest & ((stops & (0 - stops)) - 1);
    if (stops != 0) return row * kSectionSize + std::countr_zero(stops);
  }
  return kSectionCells;
}

// Each begins at one of `starts`, and goes on through `extents` for as long as its value does.
Runs FindRuns(const uint8_t* cells, const RowMasks& as_before, const RowMasks& starts,
              const RowMasks& extents) {
  Runs runs;
  int end = 0;
  for (int row = 0; row < kRows; ++row) {
    for (uint32_t left = starts[row] & ~runs.listed[row]; left != 0; left &= ~runs.listed[row]) {
      const int start = row * kSectionSize + std::countr_zero(left);
      runs.gaps.push_back(start - end);
      end = ListRun(start, as_before, extents, runs.listed);
      runs.lengths.push_back(end - start - 1);
      runs.values.push_back(cells[start]);
    }
  }
  return runs;
}

void PutRuns(const Runs& runs, std::string& out) {
  std::array<int, 256> counts{};
  std::vector<uint8_t> values;
  for (size_t i = 0; i < runs.values.size(); ++i) {
    if ((i == 0 || runs.values[i] != runs.values[i - 1]) && counts[runs.values[i]]++ == 0)
      values.push_back(runs.values[i]);
  }
  std::ranges::stable_sort(values, std::greater(), [&](uint8_t value) { return counts[value]; });
  std::array<uint16_t, 256> symbol_of{};
  for (size_t i = 0; i < values.size(); ++i) symbol_of[values[i]] = i + 1;
  std::vector<uint16_t> symbols(runs.values.size());
  for (size_t i = 0; i < symbols.size(); ++i)
    symbols[i] = i > 0 && runs.values[i] == runs.values[i - 1] ? 0 : symbol_of[runs.values[i]];

  out += static_cast<char>(values.size());
  out.append(values.begin(), values.end());
  PutNumbers(runs.gaps, out);
  PutNumbers(runs.lengths, out);
  PutNumbers(symbols, out);
}

// As the gaps between the rarer of the two. Returns whether that is 0.
bool PutFlags(const Flags& flags, std::string& out) {
  const size_t words = (flags.count + 63) / 64;
  const bool inverted = 2 * flags.ones > flags.count;
  std::vector<uint16_t> gaps;
  gaps.reserve(flags.count / 2);
  size_t next = 0;
  for (size_t i = 0; i < words; ++i) {
    for (uint64_t word = LoadLittle<uint64_t>(flags.bits.data(), i) ^ (inverted ? UINT64_MAX : 0);
         word != 0; word &= word - 1) {
      const size_t place = 64 * i + std::countr_zero(word);
      if (place >= flags.count) break;
      gaps.push_back(place - std::exchange(next, place + 1));
    }
  }
  PutNumbers(gaps, out);
  return inverted;
}

// `cells` is all `filler`, and has kShortRun bytes to spare.
bool ReadRuns(ByteReader& reader, uint8_t filler, Scratch& scratch, uint8_t* cells) {
  const std::string_view values = reader.Take(reader.Little<uint8_t>());
  const auto gaps = ReadNumbers(reader, scratch.lists[0].data());
  const auto lengths = ReadNumbers(reader, scratch.lists[1].data());
  const auto symbols = ReadNumbers(reader, scratch.lists[2].data());
  if (lengths.size() != gaps.size() || symbols.size() != gaps.size()) return false;
  std::array<uint8_t, 256> value_of{};
  std::ranges::copy(values, value_of.begin() + 1);

  size_t end = 0;
  uint8_t value = 0;
  for (size_t i = 0; i < gaps.size(); ++i) {
    const size_t start = end + gaps[i];
    end = start + lengths[i] + 1;
    if (end > kSectionCells || symbols[i] > values.size()) return false;
    value = value_of[symbols[i]] | (symbols[i] == 0 ? value : 0);
    // Writing too much and taking it back is quicker than asking how much.

    std::memset(cells + start, value, kShortRun);
    if (end - start > kShortRun) [[unlikely]]
      std::memset(cells + start, value, end - start);
    std::memset(cells + end, filler, kShortRun);
  }
  return true;
}

bool ReadFlags(ByteReader& reader, bool inverted, Scratch& scratch, Flags& flags) {
  flags.bits.fill(inverted ? UINT8_MAX : 0);
  const uint64_t blank = inverted ? UINT64_MAX : 0;
  uint64_t word = 0;
  size_t next = 0;
  size_t last = 0;
  for (const uint16_t gap : ReadNumbers(reader, scratch.lists[0].data())) {
    const size_t place = next + gap;
    if (place >= kSectionCells) return false;
    next = place + 1;
    word = (word & (0 - uint64_t{std::exchange(last, place / 64) == place / 64})) |
           uint64_t{1} << place % 64;
    StoreLittle(flags.bits.data(), place / 64, word ^ blank);
  }
  return true;
}

}  // namespace

std::optional<std::string> PackCells(std::string_view cells) {
  if (cells.size() != kSectionCells) return std::nullopt;
  Scratch& scratch = ThreadScratch();
  const Survey& survey = scratch.survey;
  const uint8_t background = Background(cells);
  std::memset(scratch.padded.bytes.data(), background, PaddedCells::kBefore);
  std::memcpy(scratch.padded.cells(), cells.data(), cells.size());
  const Layers layers = LayersOf(cells, background);
  SurveyRows(scratch.padded, layers.bottom, layers.top, scratch.survey);
  if (survey.has_unknown || background == kUnknownCell) return std::nullopt;

  // Guessing takes longer to undo, so it has to save something.
  constexpr int kFewRuns = 48;
  const bool guessed = survey.foreground_runs > kFewRuns + survey.misses;
  const Runs runs = FindRuns(scratch.padded.cells(), survey.as_before,
                             guessed ? survey.missed : survey.foreground,
                             guessed ? survey.changed : survey.foreground);
  std::string out = {static_cast<char>(guessed ? kGuessed : 0), static_cast<char>(background)};
  PutRuns(runs, out);
  if (!guessed) return out;
  out += {static_cast<char>(layers.bottom), static_cast<char>(layers.top)};
  scratch.flags = {};
  GatherFlags(survey, runs.listed, scratch.flags);
  for (int kind = 0; kind < kFlagKinds; ++kind) {
    if (PutFlags(scratch.flags[kind], out)) out[0] = static_cast<char>(out[0] | kInverted << kind);
  }
  return out;
}

std::optional<std::string> UnpackCells(std::string_view data, size_t size) {
  // No list is longer than four bytes for each cell.
  if (size != kSectionCells || data.size() > 16 * size) return std::nullopt;
  Scratch& scratch = ThreadScratch();
  scratch.data.assign(data).append(kListSlack, '\0');
  ByteReader reader(std::string_view(scratch.data).substr(0, data.size()));
  const auto mode = reader.Little<uint8_t>();
  const auto background = reader.Little<uint8_t>();
  if ((mode & kGuessed) == 0) {
    std::string cells(size + kShortRun, static_cast<char>(background));
    if (!ReadRuns(reader, background, scratch, reinterpret_cast<uint8_t*>(cells.data())) ||
        !reader.done())
      return std::nullopt;
    cells.resize(size);
    return cells;
  }

  uint8_t* cells = scratch.padded.cells();
  std::memset(cells, kUnknownCell, size);
  if (!ReadRuns(reader, kUnknownCell, scratch, cells)) return std::nullopt;
  const Layers layers{reader.Little<uint8_t>(), reader.Little<uint8_t>()};
  for (int kind = 0; kind < kFlagKinds; ++kind) {
    if (!ReadFlags(reader, (mode & kInverted << kind) != 0, scratch, scratch.flags[kind]))
      return std::nullopt;
  }
  if (!reader.done() || layers.bottom > layers.top || layers.top > kSectionSize)
    return std::nullopt;
  std::fill(scratch.padded.bytes.data(), cells + kMapCells * ptrdiff_t{layers.bottom}, background);
  std::fill(cells + kMapCells * ptrdiff_t{layers.top}, cells + size, background);
  GuessRows(scratch.flags, layers.bottom, layers.top, scratch.padded);
  return std::string(reinterpret_cast<const char*>(cells), size);
}

}  // namespace worldkeep
