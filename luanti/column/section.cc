#include "luanti/column/section.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "chunks/column_access.h"
#include "chunks/holder_cells.h"
#include "chunks/unread.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "util/text.h"
#include "util/working_memory.h"

namespace worldkeep::luanti {
namespace {

using Notes = decltype(Section::blocks);

// An order is written as twice its length, plus 1 if it rises from 0 or falls to 0; then which of
// the two, or its numbers.
void PutOrder(std::string& out, const std::vector<uint16_t>& order) {
  std::vector<uint16_t> rising(order.size());
  std::iota(rising.begin(), rising.end(), 0);
  const bool falls = std::equal(order.rbegin(), order.rend(), rising.begin());
  const bool plain = !order.empty() && (falls || order == rising);
  PutVarint(out, 2 * order.size() + (plain ? 1 : 0));
  if (plain) return PutVarint(out, falls ? 1 : 0);
  for (const uint16_t each : order) PutVarint(out, each);
}

std::vector<uint16_t> TakeOrder(ByteReader& in) {
  const uint64_t head = in.Varint();
  if (head / 2 > kBlockNodes) in.Fail();
  std::vector<uint16_t> order(in.ok() ? head / 2 : 0);
  if (head % 2 == 0) {
    for (uint16_t& each : order) each = in.Varint();
    return order;
  }
  std::iota(order.begin(), order.end(), 0);
  if (in.Varint() != 0) std::ranges::reverse(order);
  return order;
}

std::string EncodeNotes(const Notes& notes) {
  std::string out;
  for (const std::optional<BlockNote>& note : notes) {
    PutVarint(out, note ? note->version : 0);
    if (!note) continue;
    PutVarint(out, note->flags);
    PutVarint(out, note->lighting ^ UINT16_MAX);
    PutVarint(out, note->timestamp + uint32_t{1});
    PutVarint(out, note->metadata_form);
    PutOrder(out, note->name_order);
    PutOrder(out, note->timer_order);
    PutVarint(out, note->original.size());
    out += note->original;
    if (!note->original.empty()) PutLittle(out, note->stands_for);
  }
  return out;
}

absl::StatusOr<Notes> DecodeNotes(std::string_view bytes) {
  Notes notes;
  ByteReader in(bytes);
  for (std::optional<BlockNote>& note : notes) {
    const uint64_t version = in.Varint();
    if (version == 0) continue;
    note = BlockNote{static_cast<uint8_t>(version),
                     static_cast<uint8_t>(in.Varint()),
                     static_cast<uint16_t>(in.Varint() ^ UINT16_MAX),
                     static_cast<uint32_t>(in.Varint() - 1),
                     static_cast<uint8_t>(in.Varint()),
                     TakeOrder(in),
                     TakeOrder(in),
                     std::string(in.Take(in.Varint()))};
    if (!note->original.empty()) note->stands_for = in.Little<uint64_t>();
    if (version < 25 || version > 29 || note->metadata_form > 2) in.Fail();
  }
  if (!in.done()) return Invalid("WorldkeepGameData.Note: is not that of Luanti's map blocks");
  return notes;
}

// Sets each cell to `value_of` its entry's position.
template <class Key, class Cell, class ValueOf>
void Expand(const Palette<Key>& palette, std::vector<Cell>& cells, ValueOf value_of) {
  const auto& [entries, bytes, fill, bits] = palette.layout();
  if (entries.empty()) return;
  if (bytes.empty()) {
    std::ranges::fill(cells, value_of(palette.EntryAt(0)));
  } else if (bytes.size() > kSectionCells) {
    for (int i = 0; i < kSectionCells; ++i) cells[i] = value_of(palette.EntryAt(i));
  } else {
    std::array<Cell, 256> by_id{};
    for (size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].id < by_id.size()) by_id[entries[i].id] = value_of(i);
    }
    const auto* in = reinterpret_cast<const uint8_t*>(bytes.data());
    Cell* out = cells.data();
    for (int cell = 0; cell < kSectionCells; cell += kBlockSize) {
      std::array<Cell, kBlockSize> row{};
      row.fill(by_id[in[cell]]);
      if (std::memcmp(in + cell, in + cell + 1, kBlockSize - 1) != 0) {  // few rows are mixed
        for (int i = 1; i < kBlockSize; ++i) row[i] = by_id[in[cell + i]];
      }
      std::memcpy(out + cell, row.data(), sizeof row);
    }
  }
}

void ExpandBytes(const Palette<uint8_t>& palette, std::vector<uint8_t>& cells) {
  Expand(palette, cells, [&palette](size_t i) { return palette.layout().entries[i].key; });
}

// Its ids count by first use, so that equal cells give equal records. No cell exceeds `values`.
template <class Key, class Cell, class KeyOf>
Palette<Key> Condense(const std::vector<Cell>& cells, size_t values, KeyOf key_of) {
  typename Palette<Key>::Layout layout;
  if (std::equal(cells.begin() + 1, cells.end(), cells.begin())) {
    Palette<Key> palette;
    if (key_of(cells[0]) != palette.Get(0)) layout.entries.push_back({0, key_of(cells[0])});
    return *Palette<Key>::FromLayout(std::move(layout));
  }
  std::vector<int> ids(values, -1);
  std::string bytes(kSectionCells, '\0');
  for (int i = 0; i < kSectionCells; ++i) {
    int& id = ids[cells[i]];
    if (id < 0) {
      id = static_cast<int>(layout.entries.size());
      layout.entries.push_back({static_cast<uint16_t>(id), key_of(cells[i])});
    }
    bytes[i] = static_cast<char>(id);
  }
  for (int i = 0; layout.entries.size() > 256 && i < kSectionCells; ++i)
    bytes += static_cast<char>(ids[cells[i]] >> 8);
  layout.cells = Bytes(std::move(bytes));
  return *Palette<Key>::FromLayout(std::move(layout));
}

Palette<uint8_t> CondenseBytes(const std::vector<uint8_t>& cells) {
  return Condense<uint8_t>(cells, 256, std::identity());
}

absl::Status TakeUnread(const Holder<ChunkStore>& holder, Section& section) {
  for (const KeptComponent* kept : holder.Kept()) {
    const auto* blocks = kept->name == kKeptCells ? kept->value.As<Document>() : nullptr;
    if (blocks == nullptr)
      return Invalid("Luanti has no place for component {}", Printable(kept->name));
    for (const auto& [key, value] : blocks->fields()) {
      const int eighth = ParseInteger<uint8_t>(key).value_or(kEighths);
      if (eighth >= kEighths || value.As<Bytes>() == nullptr)
        return Invalid("{}: expected the bytes of a map block for each eighth", kKeptCells);
      section.unread[eighth] = *value.As<Bytes>();
    }
  }
  return absl::OkStatus();
}

}  // namespace

bool MapPos::fits() const {
  const auto [least, most] = std::minmax({x, y, z});
  return least >= -2048 && most < 2048;
}

std::string MapPos::ToString() const {
  return fmt::format("map block {},{},{} (nodes from {} {} {})", x, y, z, int64_t{x} * kBlockSize,
                     int64_t{y} * kBlockSize, int64_t{z} * kBlockSize);
}

void BlockNote::DoubtLight() {
  constexpr uint8_t kFirstWithLighting = 27;
  version = std::max(version, kFirstWithLighting);
  lighting &= 0xf000;
}

absl::StatusOr<Section> Section::Decode(const Value& holder) {
  Section section;
  if (holder.is_null()) return section;
  WK_ASSIGN_OR_RETURN(const auto parts,
                      Holder<ChunkStore>::Decode(Schema::Default().chunks(), holder));
  WK_RETURN_IF_ERROR(TakeUnread(parts, section));
  if (const auto* fluids = parts.Get<FluidSection>();
      fluids != nullptr && !IsAllEmpty(fluids->fluids))
    return Invalid("Luanti has no fluids beside its nodes; a liquid is a block");
  if (const auto* blocks = parts.Get<BlockSection>()) {
    if (blocks->ticking.size() > 0)
      return Invalid("no cell of Luanti ticks; a node's timer is in its block entity");
    const auto& entries = blocks->blocks.layout().entries;
    if (!entries.empty()) section.names.clear();
    for (const auto& entry : entries) section.names.push_back(entry.key);
    Expand(blocks->blocks, section.ids, [](size_t i) { return static_cast<uint16_t>(i); });
    ExpandBytes(blocks->rotation, section.param2);
  }
  if (const auto* data = parts.Get<GameData>()) {
    ExpandBytes(data->cells, section.param1);
    WK_ASSIGN_OR_RETURN(section.blocks, DecodeNotes(data->note.view()));
  }
  return section;
}

Document Section::Encode() const {
  const Schema::BuiltIns& types = Schema::Default().types();
  BlockSection cells;
  cells.blocks =
      Condense<std::string>(ids, names.size(), [this](uint16_t id) { return names[id]; });
  cells.rotation = CondenseBytes(param2);
  Holder<ChunkStore> parts;
  parts.Put(types.chunk_section);
  parts.Put(types.block, std::move(cells));
  parts.Put(types.game_data, GameData{CondenseBytes(param1), Bytes(EncodeNotes(blocks))});
  Document holder = parts.Encode();
  Document kept;
  for (const auto& [eighth, bytes] : unread) kept.Append(std::to_string(eighth), bytes);
  if (!kept.empty()) ComponentsOf(holder)->Append(kKeptCells, std::move(kept));
  return holder;
}

uint16_t Section::IdOf(const std::string& name) {
  const auto id = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  if (id == names.size()) names.push_back(name);
  return id;
}

bool Section::empty() const {
  return unread.empty() && std::ranges::none_of(blocks, &std::optional<BlockNote>::has_value);
}

Sections::Sections(Document& column) {
  for (const auto& [y, holder] : SectionsOf(column)) holders_.emplace(y, holder);
}

Section* Sections::Find(int32_t y) {
  constexpr size_t kBytesOfThree = size_t{12} * kSectionCells;  // an edit has three states open
  const auto [found, added] = decoded_.try_emplace(y);
  std::optional<Section>& section = found->second;
  if (added && holders_.contains(y)) {
    NeedMemory(decoded_.size() * kBytesOfThree);
    absl::StatusOr<Section> decoded = Section::Decode(*holders_.at(y));
    fault_.Update(At(fmt::format("section {}", y), decoded.status()));
    if (decoded.ok()) section = *std::move(decoded);
  }
  return section ? &*section : nullptr;
}

absl::StatusOr<Document> DescribeNode(const Holder<ChunkStore>& column, BlockPos position) {
  const Holder<ChunkStore>* holder = SectionIn(column, SectionOf(position).y);
  WK_ASSIGN_OR_RETURN(const Section section,
                      Section::Decode(holder == nullptr ? Value() : holder->Encode()));
  const int cell = CellOf(position);
  const std::optional<BlockNote>& note = section.blocks[EighthOfCell(cell)];
  if (section.unread.contains(EighthOfCell(cell))) return Document{{"generated", Value()}};
  if (!note) return Document{{"generated", false}};
  return Document{
      {"param1", section.param1[cell]},
      {"param2", section.param2[cell]},
      {"generated", (note->flags & BlockNote::kNotGenerated) == 0},
      {"block_version", note->version},
      {"timestamp",
       note->timestamp == UINT32_MAX ? Value() : Value(static_cast<int32_t>(note->timestamp))}};
}

}  // namespace worldkeep::luanti
