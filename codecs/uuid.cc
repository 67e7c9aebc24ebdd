#include "worldkeep/codecs/uuid.h"

#include <charconv>
#include <random>

#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {

absl::StatusOr<Uuid> Uuid::Parse(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  std::string digits;
  bool valid = text.size() == kShape.size();
  for (size_t i = 0; valid && i < text.size(); ++i) {
    valid = (kShape[i] == '-') == (text[i] == '-');
    if (text[i] != '-') digits += text[i];
  }
  const auto half = [&](size_t start, uint64_t& out) {
    const char* first = digits.data() + start;
    return std::from_chars(first, first + 16, out, 16).ptr == first + 16;
  };
  Uuid uuid;
  if (valid && half(0, uuid.high) && half(16, uuid.low)) return uuid;
  return Invalid("\"{}\" is not a UUID of the form {}", text, kShape);
}

Uuid Uuid::Random() {
  thread_local std::mt19937_64 engine = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return {(engine() & ~uint64_t{0xf000}) | 0x4000, engine() >> 2 | uint64_t{1} << 63};
}

Uuid Uuid::FromBytes(std::string_view bytes) {
  ByteReader reader(bytes);
  return {reader.Big<uint64_t>(), reader.Big<uint64_t>()};
}

std::string Uuid::ToString() const {
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xffff,
                     high & 0xffff, low >> 48, low & 0xffffffffffff);
}

std::string Uuid::ToBytes() const {
  std::string bytes;
  PutBig(bytes, high);
  PutBig(bytes, low);
  return bytes;
}

}  // namespace worldkeep
