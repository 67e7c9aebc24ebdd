// Reading and writing integers in binary formats.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace worldkeep {

static_assert(std::endian::native == std::endian::little, "only little-endian hosts are supported");

template <class T>
T SwapBytes(T value) {
  if constexpr (sizeof(T) == 2) return static_cast<T>(__builtin_bswap16(value));
  if constexpr (sizeof(T) == 4) return static_cast<T>(__builtin_bswap32(value));
  if constexpr (sizeof(T) == 8) return static_cast<T>(__builtin_bswap64(value));
  return value;
}

// Element `index` of an array of little-endian T, at any alignment.
template <class T>
T LoadLittle(const void* array, size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array) + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void StoreLittle(void* array, size_t index, T value) {
  std::memcpy(static_cast<char*>(array) + index * sizeof(T), &value, sizeof(T));
}

template <class T>
void PutLittle(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

template <class T>
void PutBig(std::string& out, T value) {
  PutLittle(out, SwapBytes(value));
}

inline void PutVarint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

// Consumes a buffer from the front. Past the end it yields zeros and stays failed, so a parser may
// check ok() once after a group of reads, and must before it trusts a count.
class ByteReader {
 public:
  explicit ByteReader(std::string_view data) : rest_(data) {}

  std::string_view Take(size_t size) {
    if (size > rest_.size()) {
      Fail();
      return {};
    }
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class T>
  T Little() {
    const std::string_view bytes = Take(sizeof(T));
    return bytes.empty() ? T{} : LoadLittle<T>(bytes.data());
  }

  template <class T>
  T Big() {
    return SwapBytes(Little<T>());
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = Little<uint8_t>();
      value |= static_cast<uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    Fail();
    return 0;
  }

  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  std::string_view rest() const { return rest_; }
  bool ok() const { return ok_; }
  // Whether every byte was read, and no more.
  bool done() const { return ok_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace worldkeep
