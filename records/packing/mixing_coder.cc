#include "records/packing/mixing_coder.h"

#include <algorithm>

namespace worldkeep {
namespace {

constexpr int kCounterBits = 15;
constexpr int kMemory = 255;  // a counter forgets at about one over this

// Log odds are in 256ths, and chances in 65,536ths.
constexpr int kMaxOdds = 2815;

// The logistic function, from -kMaxOdds on.
constexpr auto kChances = [] {
  constexpr uint64_t kOne = uint64_t{1} << 32;
  constexpr uint64_t kStep = 4278222805;  // e^(-1/256), in parts of that
  std::array<uint16_t, 2 * kMaxOdds + 1> chances{};
  uint64_t power = kOne;
  for (int odds = 0; odds <= kMaxOdds; ++odds, power = power * kStep >> 32) {
    const uint64_t chance = std::min<uint64_t>((kOne << 16) / (kOne + power), UINT16_MAX);
    chances[kMaxOdds + odds] = chance;
    chances[kMaxOdds - odds] = (1 << 16) - chance;
  }
  return chances;
}();

// Its inverse, by the top 12 bits of a chance.
constexpr auto kOdds = [] {
  std::array<int16_t, 4096> odds{};
  int next = 0;
  for (int i = 0; i < 4096; ++i) {
    while (next < 2 * kMaxOdds && kChances[next] < 16 * i + 8) ++next;
    odds[i] = static_cast<int16_t>(next - kMaxOdds);
  }
  return odds;
}();

constexpr auto kRates = [] {
  std::array<int32_t, kMemory + 1> rates{};
  for (int seen = 0; seen <= kMemory; ++seen) rates[seen] = (2 << 15) / (2 * seen + 3);
  return rates;
}();

// Each bit as an input.
constexpr auto kVoteInputs = [] {
  std::array<std::array<int16_t, 8>, 256> inputs{};
  for (int votes = 0; votes < 256; ++votes) {
    for (int i = 0; i < 8; ++i) inputs[votes][i] = (votes >> i & 1) != 0 ? 128 : -128;
  }
  return inputs;
}();

// A weight of 1.
constexpr int kWeightBits = 13;

// What a counter has seen once or twice counts for less, in 16ths.
constexpr std::array<int32_t, 8> kTrust = {0, 7, 10, 12, 13, 14, 15, 16};

}  // namespace

MixingCoder::MixingCoder(std::optional<std::string_view> data)
    : unpacking_(data.has_value()), data_(data.value_or("")), counters_(size_t{1} << kCounterBits) {
  for (int i = 0; i < 4; ++i) point_ = point_ << 8 | NextByte();
  for (auto& weights : weights_) {
    std::fill_n(weights.begin(), kMaxContexts, 2500);
    std::fill_n(weights.begin() + kMaxContexts + 1, kMaxVotes, 1500);
  }
}

void MixingCoder::Counter::Learn(bool bit) {
  chance += (((bit ? UINT16_MAX : 1) - chance) * kRates[seen] + (bit ? 0 : (1 << 15) - 1)) >> 15;
  seen = std::min(seen + 1, kMemory);
}

MixingCoder::Counter& MixingCoder::CounterOf(uint32_t context, uint32_t salt) {
  return counters_[(context + salt * 0x632be5ab) * 0x9e3779b1 >> (32 - kCounterBits)];
}

bool MixingCoder::Code(bool bit, uint32_t chance) {
  const uint32_t middle = low_ + (uint64_t{high_ - low_} * chance >> 16);
  if (unpacking_) bit = point_ <= middle;
  if (bit) {
    high_ = middle;
  } else {
    low_ = middle + 1;
  }
  for (; (low_ ^ high_) >> 24 == 0; low_ <<= 8, high_ = high_ << 8 | 255) {
    if (!unpacking_) packed_ += static_cast<char>(low_ >> 24);
    point_ = point_ << 8 | NextByte();
  }
  return bit;
}

bool MixingCoder::PlainBit(bool bit, uint32_t context) {
  Counter& counter = CounterOf(context, 0);
  bit = Code(bit, counter.chance);
  counter.Learn(bit);
  return bit;
}

bool MixingCoder::Mix(bool bit, size_t mixer, std::span<const uint32_t> contexts, uint32_t salt,
                      uint32_t votes, size_t vote_count) {
  std::array<Counter*, kMaxContexts> counters;
  Inputs inputs{};
  for (size_t i = 0; i < contexts.size(); ++i) {
    const Counter& counter =
        *(counters[i] = &CounterOf(contexts[i], (salt * kMixers + mixer) * kMaxContexts + i + 1));
    inputs[i] = static_cast<int16_t>(
        kOdds[counter.chance >> 4] * kTrust[std::min<size_t>(counter.seen, kTrust.size() - 1)] >>
        4);
  }
  inputs[kMaxContexts] = 256;
  if (vote_count > 0) std::ranges::copy(kVoteInputs[votes & 255], &inputs[kMaxContexts + 1]);
  if (vote_count > 8) std::ranges::copy(kVoteInputs[votes >> 8], &inputs[kMaxContexts + 9]);
  Inputs& weights = weights_[mixer];
  int32_t sum = 0;
#pragma GCC unroll 1
  for (size_t i = 0; i < inputs.size(); ++i) sum += weights[i] * inputs[i];
  const int32_t chance = kChances[std::clamp(sum >> kWeightBits, -kMaxOdds, kMaxOdds) + kMaxOdds];
  bit = Code(bit, chance);

  // It learns quickly at first, and nothing from what it got right.
  constexpr int16_t kMaxWeight = 3 << kWeightBits;
  const int32_t miss = ((bit ? 1 << 16 : 0) - chance) / 256;
  if (miss != 0) {
    const auto error = static_cast<int16_t>(miss * (12 + 60 * 256 / (256 + steps_[mixer]++)));
#pragma GCC unroll 1
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto step = static_cast<int16_t>(static_cast<int16_t>(8 * inputs[i]) * error >> 16);
      weights[i] = std::clamp<int16_t>(static_cast<int16_t>(weights[i] + ((step + 1) >> 1)),
                                       -kMaxWeight, kMaxWeight);
    }
  }
  for (size_t i = 0; i < contexts.size(); ++i) counters[i]->Learn(bit);
  return bit;
}

bool MixingCoder::Bit(bool bit, size_t mixer, Contexts contexts, uint32_t votes,
                      size_t vote_count) {
  return Mix(bit, mixer, contexts, 0, votes, vote_count);
}

uint8_t MixingCoder::Byte(uint8_t byte, size_t mixer, Contexts contexts) {
  uint32_t known = 1;
  for (int i = 7; i >= 0; --i)
    known = 2 * known + (Mix((byte >> i & 1) != 0, mixer, contexts, known) ? 1 : 0);
  return known;
}

int32_t MixingCoder::Number(int32_t number, size_t mixer, Contexts contexts) {
  if (Mix(number == 0, mixer, contexts, 0)) return 0;
  const bool negative = Mix(number < 0, mixer + 1, contexts, 0);
  const uint32_t magnitude = number < 0 ? 0 - static_cast<uint32_t>(number) : number;
  uint32_t width = 1;
  while (width < 32 &&
         Mix(magnitude >> width != 0, mixer + 2, contexts, 2 * width + (negative ? 1 : 0)))
    ++width;
  uint32_t known = 1;
  for (uint32_t i = width - 1; i-- > 0;)
    known = 2 * known +
            (Mix((magnitude >> i & 1) != 0, mixer + 2, contexts, 128 + 32 * known + width) ? 1 : 0);
  return static_cast<int32_t>(negative ? 0 - known : known);
}

std::string MixingCoder::Finish() {
  // Zeros follow the end, so one byte names a point of the range.
  if (low_ != 0) packed_ += static_cast<char>((low_ >> 24) + 1);
  return std::move(packed_);
}

}  // namespace worldkeep
