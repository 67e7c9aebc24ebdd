// The entropy coder of the dense packings: a binary range coder, whose probabilities are a logistic
// mix of what several contexts have seen so far. It starts each byte string knowing nothing, and
// uses only integers, so that every machine gets the same bytes. Any change to its arithmetic, or
// to a caller's contexts, is a new packing.
//
// One function of a caller both packs and unpacks: each call takes the value, which is ignored when
// unpacking, and returns it.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace worldkeep {

// A context, from any numbers.
template <class... Parts>
constexpr uint32_t ContextOf(Parts... parts) {
  uint32_t hash = 0;
  ((hash = (hash + static_cast<uint32_t>(parts) + 1) * 0x2f0b4c47 ^ hash >> 15), ...);
  return hash;
}

class MixingCoder {
 public:
  static constexpr size_t kMaxContexts = 7;
  static constexpr size_t kMaxVotes = 16;
  static constexpr size_t kMixers = 16;

  using Contexts = std::initializer_list<uint32_t>;

  // With no `data` it packs.
  explicit MixingCoder(std::optional<std::string_view> data);

  // Bit i of `votes` is a neighbour's guess at the bit; they count in eights. `mixer` chooses the
  // weights.
  bool Bit(bool bit, size_t mixer, Contexts contexts, uint32_t votes = 0, size_t vote_count = 0);
  // By one context alone, which is quicker.
  bool PlainBit(bool bit, uint32_t context);
  uint8_t Byte(uint8_t byte, size_t mixer, Contexts contexts);
  // Small numbers cost least. It uses three mixers from `mixer` on.
  int32_t Number(int32_t number, size_t mixer, Contexts contexts);

  std::string Finish();
  // Whether unpacking has used all of the data.
  bool done() const { return next_ >= data_.size(); }

 private:
  // For the contexts, a bias, and the votes.
  using Inputs = std::array<int16_t, kMaxContexts + 1 + kMaxVotes>;

  struct Counter {
    uint16_t chance = 1 << 15;  // of a 1
    uint16_t seen = 0;

    void Learn(bool bit);
  };

  Counter& CounterOf(uint32_t context, uint32_t salt);
  bool Mix(bool bit, size_t mixer, std::span<const uint32_t> contexts, uint32_t salt,
           uint32_t votes = 0, size_t vote_count = 0);
  bool Code(bool bit, uint32_t chance);
  uint8_t NextByte() { return next_ < data_.size() ? data_[next_++] : 0; }

  bool unpacking_;
  std::string_view data_;
  size_t next_ = 0;
  std::string packed_;
  uint32_t low_ = 0;
  uint32_t high_ = UINT32_MAX;
  uint32_t point_ = 0;

  std::vector<Counter> counters_;
  std::array<Inputs, kMixers> weights_{};
  std::array<int32_t, kMixers> steps_{};
};

}  // namespace worldkeep
