// A map cell mostly has the same environments as a neighbour, at nearly the same heights. Each is
// stored as the choice of a neighbour, or else its own ids, and its tops as differences.
#include <algorithm>
#include <span>
#include <vector>

#include "records/packing/schemes.h"
#include "util/byte_io.h"
#include "util/compression.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep {
namespace {

// A cell's shape is one of these, or kOwnIds plus its number of tops.
constexpr uint64_t kLikeLeft = 0;
constexpr uint64_t kLikeBehind = 1;
constexpr uint64_t kOwnIds = 2;

// One map cell's words: the number of tops, the tops, the ids.
struct CellRuns {
  const uint32_t* words = nullptr;

  size_t count() const { return words[0]; }
  std::span<const uint32_t> tops() const { return {words + 1, count()}; }
  std::span<const uint32_t> ids() const { return {words + 1 + count(), count() + 1}; }
};

// Null before the first cell.
const CellRuns* Neighbour(const std::vector<CellRuns>& earlier, uint64_t shape) {
  const size_t distance = shape == kLikeLeft ? 1 : kSectionSize;
  return earlier.size() < distance ? nullptr : &earlier[earlier.size() - distance];
}

uint32_t PredictTop(const CellRuns* like, const uint32_t* tops, size_t k) {
  if (like != nullptr) return like->tops()[k];
  return k == 0 ? 0 : tops[k - 1];
}

// Nearly all are one byte.
inline uint64_t NextVarint(ByteReader& reader) {
  const std::string_view rest = reader.rest();
  if (rest.empty() || (rest.front() & 0x80) != 0) [[unlikely]]
    return reader.Varint();
  return reader.Take(1).front();
}

uint32_t Zigzag(uint32_t n) { return n << 1 ^ (0 - (n >> 31)); }
uint32_t Unzigzag(uint32_t n) { return n >> 1 ^ (0 - (n & 1)); }

}  // namespace

std::optional<std::string> PackRuns(std::string_view runs) {
  if (runs.empty() || runs.size() % 4 != 0) return std::nullopt;
  std::vector<uint32_t> words(runs.size() / 4);
  std::memcpy(words.data(), runs.data(), runs.size());
  std::string shapes;
  std::string tops;
  std::vector<CellRuns> cells;
  for (size_t at = 0; at < words.size(); at += 2 * cells.back().count() + 2) {
    const CellRuns cell{&words[at]};
    if (2 * cell.count() + 2 > words.size() - at || cells.size() == kMapCells) return std::nullopt;
    const CellRuns* like = nullptr;
    uint64_t shape = kOwnIds + cell.count();
    for (const uint64_t choice : {kLikeBehind, kLikeLeft}) {
      const CellRuns* other = Neighbour(cells, choice);
      if (other == nullptr || !std::ranges::equal(other->ids(), cell.ids())) continue;
      like = other;
      shape = choice;
    }
    PutVarint(shapes, shape);
    for (size_t k = 0; like == nullptr && k <= cell.count(); ++k) PutVarint(shapes, cell.ids()[k]);
    for (size_t k = 0; k < cell.count(); ++k) {
      PutVarint(tops, Zigzag(cell.tops()[k] - PredictTop(like, cell.tops().data(), k)));
    }
    cells.push_back(cell);
  }
  std::string header;
  PutVarint(header, shapes.size());
  return Compress({header + shapes, tops}, 3);
}

std::optional<std::string> UnpackRuns(std::string_view data, size_t size) {
  const std::string streams = Decompress(data, size / 4 * 5 + 10).value_or("");
  ByteReader tops(streams);
  ByteReader shapes(tops.Take(tops.Varint()));
  std::vector<uint32_t> words(size / 4);
  std::vector<CellRuns> cells;
  cells.reserve(kMapCells);
  size_t at = 0;
  while (at < words.size() && cells.size() < kMapCells) {
    const uint64_t shape = NextVarint(shapes);
    const CellRuns* like = shape < kOwnIds ? Neighbour(cells, shape) : nullptr;
    const uint64_t count = like != nullptr ? like->count() : shape - kOwnIds;
    if (count >= (words.size() - at) / 2) break;
    uint32_t* cell = &words[at];
    cell[0] = count;
    for (size_t k = 0; k < count; ++k)
      cell[1 + k] = Unzigzag(NextVarint(tops)) + PredictTop(like, cell + 1, k);
    if (like != nullptr) std::ranges::copy(like->ids(), cell + 1 + count);
    for (size_t k = 0; like == nullptr && k <= count; ++k) cell[1 + count + k] = NextVarint(shapes);
    cells.push_back({cell});
    at += 2 * count + 2;
  }
  if (size == 0 || at * 4 != size || !shapes.done() || !tops.done()) {
    return std::nullopt;
  }
  return std::string(reinterpret_cast<const char*>(words.data()), size);
}

}  // namespace worldkeep
