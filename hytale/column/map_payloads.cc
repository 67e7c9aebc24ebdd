// The payloads of a column that cover its 32 x 32 map.
#include <array>

#include "absl/container/flat_hash_map.h"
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

// Extends `keys` with the values that it lacks, in the order in which the game meets them.
template <class T>
Table<T> IndexMap(const Map<T>& map, std::vector<T> keys) {
  Table<T> table{std::move(keys)};
  absl::flat_hash_map<T, size_t> positions;
  for (size_t i = 0; i < table.keys.size(); ++i) positions.emplace(table.keys[i], i);
  for (int i = 0; i < kMapCells; ++i) {
    const int cell = IndexInMap(i >> 5, i);
    const auto [position, added] = positions.emplace(map[cell], table.keys.size());
    if (position->second >= kIndexable) return IndexMap(map, {});
    if (added) table.keys.push_back(map[cell]);
    table.indices[cell] = position->second;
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
  uint32_t pending = 0;
  int count = 0;
  for (const uint32_t index : table.indices) {
    pending |= index << count;
    for (count += kIndexBits; count >= 8; count -= 8, pending >>= 8)
      PutLittle<uint8_t>(out, pending);
  }
}

std::string SwapWords(std::string_view bytes) {
  std::string swapped(bytes);
  for (size_t i = 0; i < bytes.size() / 4; ++i) {
    StoreLittle(swapped.data(), i, SwapBytes(LoadLittle<uint32_t>(bytes.data(), i)));
  }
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
