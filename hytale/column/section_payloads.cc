// The payloads of a section. All are big-endian.
#include <algorithm>
#include <bit>

#include "hytale/column/payload_io.h"
#include "hytale/column/payloads.h"

namespace worldkeep::hytale {
namespace {

// Which half of a byte holds the even cell: the high one in palettes and physics, and the low one
// in fluid levels.
enum class Even { kLow, kHigh };

// The compiler makes vector code of these two loops.
template <Even kEven>
Bytes ReadNibbles(ByteReader& reader) {
  const std::string_view packed = reader.Take(kSectionCells / 2);
  std::string cells(packed.size() * 2, '\0');
  char* out = cells.data();
  for (size_t i = 0; i < packed.size(); ++i) {
    const uint16_t byte = static_cast<uint8_t>(packed[i]);
    StoreLittle<uint16_t>(
        out, i, (kEven == Even::kLow ? byte | byte << 4 : byte >> 4 | byte << 8) & 0x0f0f);
  }
  return Bytes(std::move(cells));
}

template <Even kEven>
void WriteNibbles(std::string& out, const Bytes& cells) {
  const uint8_t* in = cells.data();
  out.append(kSectionCells / 2, '\0');
  char* packed = &out[out.size() - kSectionCells / 2];
  for (size_t i = 0; i < kSectionCells / 2; ++i) {
    const auto pair = LoadLittle<uint16_t>(in, i);
    packed[i] = static_cast<char>(kEven == Even::kLow ? pair | pair >> 4 : pair << 4 | pair >> 8);
  }
}

template <class Layout>
uint8_t BitsNeeded(const Layout& layout) {
  uint16_t largest = 0;
  for (const auto& entry : layout.entries) largest = std::max(largest, entry.id);
  if (largest < 16) return 4;
  return largest < 256 ? 8 : 16;
}

// A type byte (0, or 1 to 3 for ids of 4, 8 and 16 bits), the entries with their counts, the cells.
template <class Key>
absl::Status ReadPalette(ByteReader& reader, Palette<Key>& palette) {
  const auto type = reader.Big<uint8_t>();
  if (type == 0) return CheckRead(reader);
  if (type > 3) return Invalid("palette type {} is not known", type);
  const uint8_t bits = 2 << type;
  typename Palette<Key>::Layout layout;
  for (int left = reader.Big<uint16_t>(); left > 0 && reader.ok(); --left) {
    auto& entry = layout.entries.emplace_back();
    entry.id = bits == 16 ? reader.Big<uint16_t>() : reader.Big<uint8_t>();
    if constexpr (std::same_as<Key, std::string>) {
      entry.key = ReadText(reader);
    } else {
      entry.key = reader.Big<Key>();
    }
    reader.Big<uint16_t>();
  }
  if (bits == 4) {
    layout.cells = ReadNibbles<Even::kHigh>(reader);
  } else if (bits == 8) {
    layout.cells = Bytes(std::string(reader.Take(kSectionCells)));
  } else {
    std::string planes(size_t{2} * kSectionCells, '\0');
    for (int cell = 0; cell < kSectionCells; ++cell) {
      planes[kSectionCells + cell] = reader.Big<char>();
      planes[cell] = reader.Big<char>();
    }
    layout.cells = Bytes(std::move(planes));
  }
  if (bits > BitsNeeded(layout)) layout.bits = bits;
  WK_RETURN_IF_ERROR(CheckRead(reader));
  WK_ASSIGN_OR_RETURN(palette, Palette<Key>::FromLayout(std::move(layout)));
  return absl::OkStatus();
}

template <class Key>
void WritePalette(std::string& out, const Palette<Key>& palette) {
  const auto& layout = palette.layout();
  if (layout.entries.empty()) return PutBig<uint8_t>(out, 0);
  const uint8_t bits = std::bit_ceil(std::max(layout.bits, BitsNeeded(layout)));
  // With room for the names and for a ticking set, so that the cells are seldom copied again.
  out.reserve(out.size() + kSectionCells * bits / 8 + 2 * TickingSet::kBytes);
  PutBig<uint8_t>(out, std::countr_zero(bits) - 1);
  PutBig<uint16_t>(out, layout.entries.size());
  const std::vector<int> counts = palette.Counts();
  for (size_t i = 0; i < counts.size(); ++i) {
    const auto& entry = layout.entries[i];
    if (bits == 16) PutBig<uint8_t>(out, entry.id >> 8);
    PutBig<uint8_t>(out, entry.id);
    if constexpr (std::same_as<Key, std::string>) {
      WriteText(out, entry.key);
    } else {
      PutBig(out, entry.key);
    }
    PutBig<uint16_t>(out, counts[i]);
  }
  if (bits == 16) {
    for (int cell = 0; cell < kSectionCells; ++cell) {
      PutBig(out, layout.entries[palette.EntryAt(cell)].id);
    }
    return;
  }
  if (layout.cells.empty()) {
    out.append(kSectionCells * bits / 8, static_cast<char>(layout.fill * (bits == 4 ? 0x11 : 1)));
  } else if (bits == 4) {
    WriteNibbles<Even::kHigh>(out, layout.cells);
  } else {
    out += layout.cells.view().substr(0, kSectionCells);
  }
}

// The number of ticking cells, then the set as 64-bit words, without those that end it and are 0.
absl::Status ReadTicking(ByteReader& reader, TickingSet& ticking) {
  reader.Big<uint16_t>();
  const size_t words = reader.Big<uint16_t>();
  std::string bits(std::max(8 * words, TickingSet::kBytes), '\0');
  for (size_t i = 0; i < words; ++i) StoreLittle(bits.data(), i, reader.Big<uint64_t>());
  WK_ASSIGN_OR_RETURN(ticking, TickingSet::FromBytes(Bytes(std::move(bits))));
  return absl::OkStatus();
}

void WriteTicking(std::string& out, const TickingSet& ticking) {
  const uint8_t* bits = ticking.bytes().data();
  size_t words = ticking.bytes().size() / 8;
  while (words > 0 && LoadLittle<uint64_t>(bits, words - 1) == 0) --words;
  PutBig<uint16_t>(out, ticking.size());
  PutBig<uint16_t>(out, words);
  out.append(8 * words, '\0');
  char* set = out.data() + out.size() - 8 * words;
  for (size_t i = 0; i < words; ++i) StoreLittle(set, i, SwapBytes(LoadLittle<uint64_t>(bits, i)));
}

Light::Layout ReadLight(ByteReader& reader) {
  Light::Layout light;
  light.change_id = reader.Big<uint16_t>();
  if (reader.Big<uint8_t>() != 0)
    light.tree = Bytes(std::string(reader.Take(reader.Big<uint32_t>())));
  return light;
}

void WriteLight(std::string& out, const Light::Layout& light) {
  PutBig(out, light.change_id);
  PutBig<uint8_t>(out, light.tree.empty() ? 0 : 1);
  if (!light.tree.empty()) PutBig<uint32_t>(out, light.tree.size());
  out += light.tree.view();
}

template <Even kEven>
absl::Status ReadLevels(ByteReader& reader, Levels& levels) {
  if (reader.Big<uint8_t>() != 0) {
    WK_ASSIGN_OR_RETURN(levels, Levels::FromBytes(ReadNibbles<kEven>(reader)));
  }
  return CheckRead(reader);
}

template <Even kEven>
void WriteLevels(std::string& out, const Levels& levels) {
  PutBig<uint8_t>(out, levels.bytes().empty() ? 0 : 1);
  if (!levels.bytes().empty()) WriteNibbles<kEven>(out, levels.bytes());
}

}  // namespace

absl::Status ReadPayload(std::string_view data, BlockSection& section) {
  ByteReader reader(data);
  section.migration_version = reader.Big<int32_t>();
  WK_RETURN_IF_ERROR(ReadPalette(reader, section.blocks));
  if (!section.blocks.layout().entries.empty()) {
    WK_RETURN_IF_ERROR(ReadTicking(reader, section.ticking));
  }
  WK_RETURN_IF_ERROR(ReadPalette(reader, section.filler));
  WK_RETURN_IF_ERROR(ReadPalette(reader, section.rotation));
  Light::Layout local = ReadLight(reader);
  Light::Layout global = ReadLight(reader);
  local.change_counter = reader.Big<uint16_t>();
  global.change_counter = reader.Big<uint16_t>();
  WK_ASSIGN_OR_RETURN(section.local_light, Light::FromLayout(std::move(local)));
  WK_ASSIGN_OR_RETURN(section.global_light, Light::FromLayout(std::move(global)));
  return CheckRead(reader);
}

std::string WritePayload(const BlockSection& section) {
  std::string out;
  PutBig(out, section.migration_version);
  const bool no_palette = section.blocks.layout().entries.empty();
  if (no_palette && section.ticking.size() > 0) {
    // Without a palette the format has no place for ticks.
    WritePalette(out, Palette<std::string>::FromLayout({{{0, kEmpty}}, {}}).value());
  } else {
    WritePalette(out, section.blocks);
  }
  if (!no_palette || section.ticking.size() > 0) WriteTicking(out, section.ticking);
  WritePalette(out, section.filler);
  WritePalette(out, section.rotation);
  WriteLight(out, section.local_light.layout());
  WriteLight(out, section.global_light.layout());
  PutBig(out, section.local_light.layout().change_counter);
  PutBig(out, section.global_light.layout().change_counter);
  return out;
}

absl::Status ReadPayload(std::string_view data, FluidSection& section) {
  ByteReader reader(data);
  WK_RETURN_IF_ERROR(ReadPalette(reader, section.fluids));
  return ReadLevels<Even::kLow>(reader, section.levels);
}

std::string WritePayload(const FluidSection& section) {
  std::string out;
  WritePalette(out, section.fluids);
  WriteLevels<Even::kLow>(out, section.levels);
  return out;
}

absl::Status ReadPayload(std::string_view data, BlockPhysics& physics) {
  ByteReader reader(data);
  return ReadLevels<Even::kHigh>(reader, physics.support);
}

std::string WritePayload(const BlockPhysics& physics) {
  std::string out;
  WriteLevels<Even::kHigh>(out, physics.support);
  return out;
}

}  // namespace worldkeep::hytale
