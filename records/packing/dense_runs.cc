// Each run of a map cell is coded in the light of the runs that the cells around have at that
// height.
#include <algorithm>
#include <bit>

#include "records/packing/mixing_coder.h"
#include "records/packing/schemes.h"
#include "util/byte_io.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep {
namespace {

// More would take too long, and no game has them.
constexpr size_t kMaxRuns = 128;
constexpr int64_t kEndless = int64_t{1} << 40;

struct Stratum {
  int32_t id = 0;
  int64_t top = kEndless;  // as the last one has
};
using Stack = std::vector<Stratum>;
using Stacks = std::vector<Stack>;

class RunsCoder {
 public:
  RunsCoder(MixingCoder& coder, Stacks& cells) : coder_(coder), cells_(cells) {}

  // When unpacking, the cells start empty.
  bool Code() {
    for (int index = 0; index < kMapCells; ++index) {
      const auto near = [&](int dx, int dz) -> const Stack* {
        const int x = index % kSectionSize + dx;
        return x < 0 || x >= kSectionSize || index + dz * kSectionSize < 0
                   ? &none_
                   : &cells_[index + dx + dz * kSectionSize];
      };
      around_ = {near(-1, 0), near(0, -1), near(1, -1), near(-1, -1)};
      Stack& cell = cells_[index];
      Stratum before{-1, -kEndless};
      miss_ = 0;
      for (size_t i = 0; before.top != kEndless; ++i) {
        if (i == kMaxRuns) return false;
        Stratum& run = i < cell.size() ? cell[i] : cell.emplace_back();
        run.id = CodeId(run.id, before);
        run.top = CodeTop(run, before);
        before = run;
      }
    }
    return true;
  }

 private:
  static constexpr size_t kAround = 4;

  // What follows the run of `cell` that ends most like `before`.
  static std::pair<int32_t, int64_t> NextIn(const Stack& cell, Stratum before) {
    std::pair<int32_t, int64_t> best(-1, kEndless);  // an id, and how far off it begins
    if (before.top == -kEndless)
      return cell.empty() ? best : std::pair(cell.front().id, int64_t{0});
    for (size_t i = 0; i + 1 < cell.size(); ++i) {
      const int64_t distance =
          std::abs(cell[i].top - before.top) + (cell[i].id == before.id ? 0 : 4);
      if (cell[i + 1].id != before.id && distance < best.second) best = {cell[i + 1].id, distance};
    }
    return best;
  }

  int32_t CodeId(int32_t id, Stratum before) {
    std::array<std::pair<int32_t, int64_t>, kAround> guesses;
    for (size_t i = 0; i < kAround; ++i) guesses[i] = NextIn(*around_[i], before);
    std::ranges::sort(guesses, {},
                      [](const auto& each) { return std::pair(each.second, each.first); });
    uint32_t refused = 0;
    for (size_t i = 0; i < kAround; ++i) {
      if ((refused >> i & 1) != 0) continue;
      const auto [guess, distance] = guesses[i];
      uint32_t votes = 0;
      for (size_t k = 0; k < kAround; ++k) votes |= (guesses[k].first == guess ? 1U : 0) << k;
      const int64_t off = std::min<int64_t>(distance, 6);
      if (coder_.Bit(id == guess, 0,
                     {ContextOf(votes, off), ContextOf(guess, before.id, i),
                      ContextOf(guess, before.id, votes, off), ContextOf(guess, before.top)},
                     votes, kAround))
        return guess;
      refused |= votes;
    }
    return coder_.Number(id, 1, {0, ContextOf(before.id), ContextOf(before.id, guesses[0].first)});
  }

  // That of the first such run of `cell` to end above `before`. None is -kEndless.
  static int64_t TopIn(const Stack& cell, int32_t id, Stratum before) {
    const auto found = std::ranges::find_if(
        cell, [&](Stratum each) { return each.id == id && each.top > before.top; });
    return found == cell.end() ? -kEndless : found->top;
  }

  int64_t CodeTop(Stratum run, Stratum before) {
    std::array<int64_t, kAround> tops{};
    uint32_t endless = 0;
    uint32_t absent = 0;
    for (size_t i = 0; i < kAround; ++i) {
      tops[i] = TopIn(*around_[i], run.id, before);
      endless |= (tops[i] == kEndless ? 1U : 0) << i;
      absent |= (tops[i] == -kEndless ? 1U : 0) << i;
    }
    if (coder_.Bit(run.top == kEndless, 4,
                   {ContextOf(endless, absent), ContextOf(run.id, endless),
                    ContextOf(run.id, before.top >> 2)},
                   endless, kAround))
      return kEndless;

    const auto known =
        std::ranges::find_if(tops, [](int64_t top) { return std::abs(top) != kEndless; });
    const int64_t floor = before.top == -kEndless ? 0 : before.top + 1;
    const int64_t any = known == tops.end() ? floor : *known;
    for (int64_t& top : tops) top = std::abs(top) == kEndless ? any : top;
    const auto [left, behind, right, corner] = tops;
    const int64_t guess =
        std::clamp(left + behind - corner, std::min(left, behind), std::max(left, behind));
    const auto off = [guess](int64_t top, int64_t most) {
      return std::clamp(top - guess, -most, most);
    };
    const int64_t roughness =
        std::abs(left - corner) + std::abs(behind - corner) + std::abs(right - behind);
    const uint32_t unknown = endless | absent;
    miss_ = coder_.Number(
        static_cast<int32_t>(run.top - guess), unknown == 0 ? 5 : 8,
        {ContextOf(std::bit_width<uint64_t>(roughness), unknown),
         ContextOf(off(left, 2), off(behind, 2), off(corner, 2), off(right, 2)),
         ContextOf(run.id, off(left, 1), off(behind, 1), off(right, 1)),
         ContextOf(run.id, before.id, std::clamp(miss_, -3, 3)), ContextOf(run.id, off(floor, 32)),
         ContextOf(run.id, guess), ContextOf(off(left, 32), off(behind, 32))});
    return static_cast<int32_t>(guess + miss_);
  }

  MixingCoder& coder_;
  Stacks& cells_;
  const Stack none_;
  std::array<const Stack*, kAround> around_{};
  int32_t miss_ = 0;  // of the top before
};

}  // namespace

std::optional<std::string> PackDenseRuns(std::string_view runs) {
  Stacks cells(kMapCells);
  ByteReader reader(runs);
  for (Stack& cell : cells) {
    const auto tops = reader.Little<uint32_t>();
    if (tops >= kMaxRuns) return std::nullopt;
    cell.resize(tops + 1);
    for (size_t i = 0; i < tops; ++i) cell[i].top = reader.Little<int32_t>();
    for (Stratum& run : cell) run.id = reader.Little<int32_t>();
  }
  if (!reader.done()) return std::nullopt;
  MixingCoder coder(std::nullopt);
  RunsCoder(coder, cells).Code();
  return coder.Finish();
}

std::optional<std::string> UnpackDenseRuns(std::string_view data, size_t size) {
  MixingCoder coder(data);
  Stacks cells(kMapCells);
  if (!RunsCoder(coder, cells).Code() || !coder.done()) return std::nullopt;
  std::string runs;
  for (const Stack& cell : cells) {
    PutLittle(runs, static_cast<uint32_t>(cell.size() - 1));
    for (size_t i = 0; i + 1 < cell.size(); ++i) PutLittle(runs, static_cast<int32_t>(cell[i].top));
    for (const Stratum& run : cell) PutLittle(runs, run.id);
  }
  return runs.size() == size ? std::optional(std::move(runs)) : std::nullopt;
}

}  // namespace worldkeep
