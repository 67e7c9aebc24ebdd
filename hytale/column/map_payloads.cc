// The payloads of a column that cover its 32 x 32 map.
#include <array>

#include "hytale/column/payload_io.h"
#include "hytale/column/payloads.h"

namespace worldkeep::hytale {
namespace {

// A map is a table of values and a ten-bit index for each cell, all little-endian.
constexpr int kIndexBits = 10;
constexpr uint32_t kIndexBytes = kMapCells * kIndexBits / 8;
constexpr size_t kIndexable = 1 << kIndexBits;

template <class T>
using Map = std::array<T, kMapCells>;

template <class T>
struct Table {
  std::vector<T> keys;
  Map<uint16_t> indices{};
};

// Extends `keys` with the values that it lacks, in the order in which the game meets them. If that
// takes an index too large, it starts from no keys.
template <class T>
Table<T> IndexMap(const Map<T>& map, std::vector<T> keys) {
  Table<T> table{std::move(keys)};
  // A hash table that never grows: it has four slots for each index. Each holds an index plus one.
  constexpr int kSlotBits = kIndexBits + 2;
  std::array<uint16_t, 1 << kSlotBits> slots{};
  const auto slot_of = [&](T key) -> uint16_t& {
    size_t at = static_cast<uint32_t>(key) * 2654435761U >> (32 - kSlotBits);
    while (slots[at] != 0 && table.keys[slots[at] - 1] != key) at = (at + 1) % slots.size();
    return slots[at];
  };
  for (size_t i = std::min(table.keys.size(), kIndexable); i > 0; --i)
    slot_of(table.keys[i - 1]) = i;
  for (int i = 0; i < kMapCells; ++i) {
    const int cell = IndexInMap(i >> 5, i);
    uint16_t& slot = slot_of(map[cell]);
    if (slot == 0) {
      if (table.keys.size() >= kIndexable) return IndexMap(map, {});
      table.keys.push_back(map[cell]);
      slot = table.keys.size();
    }
    table.indices[cell] = slot - 1;
  }
  return table;
}

template <class T>
absl::Status ReadMap(ByteReader& reader, Map<T>& map, std::vector<T>& kept_keys) {
  std::vector<T> keys(reader.Little<uint16_t>());
  for (T& key : keys) key = reader.Little<T>();
  if (reader.Little<uint32_t>() != kIndexBytes) return Invalid("a map is not of the known size");
  const std::string_view bits = reader.Take(kIndexBytes);
  WK_RETURN_IF_ERROR(CheckRead(reader));
  for (size_t cell = 0; cell < kMapCells; ++cell) {
    const size_t bit = cell * kIndexBits;
    const size_t index = (LoadLittle<uint16_t>(&bits[bit / 8]) >> bit % 8) % kIndexable;
    if (index >= keys.size()) return Invalid("a map's index lies outside its table");
    map[cell] = keys[index];
  }
  if (keys != IndexMap(map, {0}).keys) kept_keys = std::move(keys);
  return absl::OkStatus();
}

template <class T>
void WriteMap(std::string& out, const Map<T>& map, const std::vector<T>& kept_keys) {
  const bool use_kept = !kept_keys.empty() && kept_keys.size() <= UINT16_MAX;
  const Table<T> table = IndexMap(map, use_kept ? kept_keys : std::vector<T>{0});
  PutLittle<uint16_t>(out, table.keys.size());
  for (const T key : table.keys) PutLittle(out, key);
  PutLittle(out, kIndexBytes);
  // Four indices make five bytes.
  std::array<char, kIndexBytes + 3> bits;
  for (size_t cell = 0; cell < kMapCells; cell += 4) {
    uint64_t word = 0;
    for (size_t i = 0; i < 4; ++i) word |= uint64_t{table.indices[cell + i]} << i * kIndexBits;
    StoreLittle(bits.data() + cell / 4 * 5, 0, word);
  }
  out.append(bits.data(), kIndexBytes);
}

std::string SwapWords(std::string_view bytes) {
  std::string swapped(bytes);
  char* words = swapped.data();
  for (size_t i = 0; i < bytes.size() / 4; ++i)
    StoreLittle(words, i, SwapBytes(LoadLittle<uint32_t>(words, i)));
  return swapped;
}

}  // namespace

absl::Status ReadPayload(std::string_view data, BlockChunk& surface) {
  ByteReader reader(data);
  surface.needs_physics = reader.Little<uint8_t>() != 0;
  WK_RETURN_IF_ERROR(ReadMap(reader, surface.heights, surface.height_table));
  return ReadMap(reader, surface.tints, surface.tint_table);
}

std::string WritePayload(const BlockChunk& surface) {
  std::string out(1, surface.needs_physics ? '\1' : '\0');
  WriteMap(out, surface.heights, surface.height_table);
  WriteMap(out, surface.tints, surface.tint_table);
  return out;
}

size_t HeightMapBytes(std::string_view start) {
  return sizeof(uint16_t) + sizeof(int16_t) * ByteReader(start).Little<uint16_t>() +
         sizeof(kIndexBytes) + kIndexBytes;
}

// The names, then the runs as the model has them, but big-endian.
absl::Status ReadPayload(std::string_view data, EnvironmentChunk& environments) {
  ByteReader reader(data);
  EnvironmentChunk::Layout layout;
  for (auto left = reader.Big<uint32_t>(); left > 0 && reader.ok(); --left) {
    layout.names.push_back({reader.Big<int32_t>(), ReadText(reader)});
  }
  layout.runs = Bytes(SwapWords(reader.rest()));
  WK_ASSIGN_OR_RETURN(environments, EnvironmentChunk::FromLayout(std::move(layout)));
  return absl::OkStatus();
}

std::string WritePayload(const EnvironmentChunk& environments) {
  std::string out;
  PutBig<uint32_t>(out, environments.layout().names.size());
  for (const auto& [id, name] : environments.layout().names) {
    PutBig(out, id);
    WriteText(out, name);
  }
  return out + SwapWords(environments.layout().runs.view());
}

}  // namespace worldkeep::hytale
