// The payloads of a section. All are big-endian.
#include <algorithm>
#include <bit>

#include "hytale/column/payload_io.h"
#include "hytale/column/payloads.h"

namespace worldkeep::hytale {
namespace {

// Which half of a byte holds the even cell: the high one in palettes and physics, and the low one
// in fluid levels.
enum class Even { kLow = 0, kHigh = 4 };

// These two take eight cells at a time, as the bytes of one word.
Bytes ReadNibbles(ByteReader& reader, Even even) {
  const std::string_view packed = reader.Take(kSectionCells / 2);
  std::string cells(packed.size() * 2, '\0');
  char* out = cells.data();
  for (size_t i = 0; i < packed.size() / 4; ++i) {
    uint64_t word = LoadLittle<uint32_t>(packed.data(), i);
    word = (word | word << 16) & 0x0000ffff0000ffff;
    word = (word | word << 8) & 0x00ff00ff00ff00ff;
    word = even == Even::kLow ? word | word << 4 : word >> 4 | word << 8;
    StoreLittle<uint64_t>(out, i, word & 0x0f0f0f0f0f0f0f0f);
  }
  return Bytes(std::move(cells));
}

void WriteNibbles(std::string& out, const Bytes& cells, Even even) {
  const uint8_t* in = cells.data();
  out.append(kSectionCells / 2, '\0');
  char* packed = &out[out.size() - kSectionCells / 2];
  for (size_t i = 0; i < kSectionCells / 8; ++i) {
    auto word = LoadLittle<uint64_t>(in, i);
    word = (even == Even::kLow ? word | word >> 4 : word << 4 | word >> 8) & 0x00ff00ff00ff00ff;
    word = (word | word >> 8) & 0x0000ffff0000ffff;
    StoreLittle<uint32_t>(packed, i, word | word >> 16);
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
    layout.cells = ReadNibbles(reader, Even::kHigh);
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
    WriteNibbles(out, layout.cells, Even::kHigh);
  } else {
    out += layout.cells.view().substr(0, kSectionCells);
  }
}

// The number of ticking cells, then the set as 64-bit words, without those that end it and are 0.
absl::Status ReadTicking(ByteReader& reader, TickingSet& ticking) {
  reader.Big<uint16_t>();
  std::string bits;
  for (int left = reader.Big<uint16_t>(); left > 0; --left) PutLittle(bits, reader.Big<uint64_t>());
  bits.resize(std::max(bits.size(), TickingSet::kBytes));
  WK_ASSIGN_OR_RETURN(ticking, TickingSet::FromBytes(Bytes(std::move(bits))));
  return absl::OkStatus();
}

void WriteTicking(std::string& out, const TickingSet& ticking) {
  const size_t words = (ticking.bytes().view().find_last_not_of('\0') + 8) / 8;
  PutBig<uint16_t>(out, ticking.size());
  PutBig<uint16_t>(out, words);
  for (size_t i = 0; i < words; ++i) PutBig(out, LoadLittle<uint64_t>(ticking.bytes().data(), i));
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

absl::Status ReadLevels(ByteReader& reader, Even even, Levels& levels) {
  if (reader.Big<uint8_t>() != 0) {
    WK_ASSIGN_OR_RETURN(levels, Levels::FromBytes(ReadNibbles(reader, even)));
  }
  return CheckRead(reader);
}

void WriteLevels(std::string& out, const Levels& levels, Even even) {
  PutBig<uint8_t>(out, levels.bytes().empty() ? 0 : 1);
  if (!levels.bytes().empty()) WriteNibbles(out, levels.bytes(), even);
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
  return ReadLevels(reader, Even::kLow, section.levels);
}

std::string WritePayload(const FluidSection& section) {
  std::string out;
  WritePalette(out, section.fluids);
  WriteLevels(out, section.levels, Even::kLow);
  return out;
}

absl::Status ReadPayload(std::string_view data, BlockPhysics& physics) {
  ByteReader reader(data);
  return ReadLevels(reader, Even::kHigh, physics.support);
}

std::string WritePayload(const BlockPhysics& physics) {
  std::string out;
  WriteLevels(out, physics.support, Even::kHigh);
  return out;
}

}  // namespace worldkeep::hytale
