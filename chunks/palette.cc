#include "worldkeep/chunks/palette.h"

#include <algorithm>
#include <cstring>

#include "chunks/cell_scan.h"
#include "codecs/field_reader.h"
#include "util/errors.h"
#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {
namespace {

template <class Key>
const Key& DefaultKey() {
  static const Key kDefault{};
  return kDefault;
}

template <>
const std::string& DefaultKey<std::string>() {
  static const std::string kDefault = kEmpty;
  return kDefault;
}

bool AllSame(std::string_view plane) {
  return std::memcmp(plane.data(), plane.data() + 1, plane.size() - 1) == 0;
}

// Whether each cell's id has a position. It is quick while few ids lack one.
bool UsesOnly(const Bytes& cells, const std::vector<uint16_t>& positions, uint16_t none) {
  const size_t largest = LargestByte(cells.view());
  if (largest >= positions.size()) return false;
  for (size_t id = 0; id <= largest; ++id) {
    if (positions[id] == none && cells.view().find(static_cast<char>(id)) != std::string_view::npos)
      return false;
  }
  return true;
}

// A layout as a document has it.
template <class Key>
struct StoredPalette {
  using Layout = typename Palette<Key>::Layout;

  std::vector<Key> keys;
  std::vector<uint16_t> ids;  // empty if they count from 0
  Bytes cells;
  uint16_t fill = 0;
  uint8_t bits = 0;

  static bool IdsCount(const Layout& layout) {
    return std::ranges::all_of(
        layout.entries, [&](const auto& entry) { return entry.id == &entry - &layout.entries[0]; });
  }

  // These two are by hand, since a column has some forty palettes, most of them empty.
  static Value Write(const Layout& layout) {
    Document document;
    if (layout.entries.empty()) return document;
    Array keys;
    Array ids;
    keys.reserve(layout.entries.size());
    for (const auto& entry : layout.entries) keys.emplace_back(entry.key);
    const bool counting = IdsCount(layout);
    ids.reserve(counting ? 0 : keys.size());
    for (size_t i = 0; !counting && i < keys.size(); ++i) ids.emplace_back(layout.entries[i].id);
    document.fields().reserve(3);
    document.Append("Keys", std::move(keys));
    if (!counting) document.Append("Ids", std::move(ids));
    if (!layout.cells.empty()) document.Append("Cells", layout.cells);
    if (layout.fill != 0) document.Append("Fill", layout.fill);
    if (layout.bits != 0) document.Append("Bits", layout.bits);
    return document;
  }

  static bool WritesBack(const Layout& layout, const Value& value) {
    FieldReader stored(*value.As<Document>());
    // Reading has kept the elements of both lists, but not the type of their numbers.
    const auto has_list = [&stored](const char* key) {
      const Value* list = stored.Next(key);
      return list != nullptr && std::ranges::all_of(*list->As<Array>(), [](const Value& each) {
               return each.As<std::string>() != nullptr || each.As<int32_t>() != nullptr;
             });
    };
    if (layout.entries.empty()) return stored.done();
    return has_list("Keys") && (IdsCount(layout) || has_list("Ids")) &&
           (layout.cells.empty() || stored.NextIs("Cells", layout.cells)) &&
           (layout.fill == 0 || stored.NextIs("Fill", layout.fill)) &&
           (layout.bits == 0 || stored.NextIs("Bits", layout.bits)) && stored.done();
  }

  static absl::StatusOr<Palette<Key>> To(StoredPalette stored) {
    if (!stored.ids.empty() && stored.ids.size() != stored.keys.size()) {
      return Invalid("has {} ids for {} keys", stored.ids.size(), stored.keys.size());
    }
    Layout layout{{}, std::move(stored.cells), stored.fill, stored.bits};
    layout.entries.reserve(stored.keys.size());
    for (size_t i = 0; i < stored.keys.size(); ++i) {
      const auto id = stored.ids.empty() ? static_cast<uint16_t>(i) : stored.ids[i];
      layout.entries.push_back({id, std::move(stored.keys[i])});
    }
    return Palette<Key>::FromLayout(std::move(layout));
  }
};

}  // namespace

template <class Key>
absl::Status Palette<Key>::IndexEntries() {
  if (layout_.entries.size() > kSectionCells) {
    return Invalid("has more than the limit of {} entries", kSectionCells);
  }
  position_of_id_.reserve(layout_.entries.size());
  for (size_t i = 0; i < layout_.entries.size(); ++i) {
    const Entry& entry = layout_.entries[i];
    if constexpr (std::same_as<Key, std::string>) {
      if (entry.key.size() > kMaxNameBytes) {
        return Invalid("a name is longer than the limit of {} bytes", kMaxNameBytes);
      }
    }
    if (entry.id >= position_of_id_.size()) position_of_id_.resize(entry.id + 1, kNoEntry);
    if (position_of_id_[entry.id] != kNoEntry) return Invalid("id {} has two entries", entry.id);
    position_of_id_[entry.id] = i;
  }
  return absl::OkStatus();
}

template <class Key>
absl::StatusOr<Palette<Key>> Palette<Key>::FromLayout(Layout layout) {
  Palette palette;
  if (layout.entries.empty() && layout.cells.empty()) return palette;
  palette.layout_ = std::move(layout);
  WK_RETURN_IF_ERROR(palette.IndexEntries());

  Bytes& cells = palette.layout_.cells;
  if (cells.size() % kSectionCells != 0 || cells.size() / kSectionCells > 2) {
    return Invalid("has {} bytes for its {} cells", cells.size(), kSectionCells);
  }
  if (cells.size() > kSectionCells && LargestByte(cells.view().substr(kSectionCells)) == 0) {
    cells.Edit().resize(kSectionCells);
  }
  if (cells.size() == kSectionCells && AllSame(cells.view())) {
    palette.layout_.fill = cells[0];
    cells = Bytes();
  }

  const std::vector<uint16_t>& positions = palette.position_of_id_;
  if (cells.size() == kSectionCells && UsesOnly(cells, positions, kNoEntry)) return palette;
  for (int cell = 0; cell < (cells.empty() ? 1 : kSectionCells); ++cell) {
    const uint16_t id = palette.IdAt(cell);
    if (id >= positions.size() || positions[id] == kNoEntry) {
      return Invalid("cell {} has id {}, which has no entry", cell, id);
    }
  }
  return palette;
}

template <class Key>
Codec<Palette<Key>> Palette<Key>::MakeCodec() {
  using Stored = StoredPalette<Key>;
  const Codec<Stored> stored = BuilderCodec<Stored>()
                                   .Field("Keys", &Stored::keys)
                                   .Field("Ids", &Stored::ids)
                                   .Field("Cells", &Stored::cells)
                                   .Field("Fill", &Stored::fill)
                                   .Field("Bits", &Stored::bits, AtMost(16));
  const Codec<Palette> codec([](const Palette& palette) { return Stored::Write(palette.layout()); },
                             [stored](const Value& value, Palette& palette) -> absl::Status {
                               Stored form;
                               WK_RETURN_IF_ERROR(stored.any().read(value, &form));
                               WK_ASSIGN_OR_RETURN(palette, Stored::To(std::move(form)));
                               return absl::OkStatus();
                             });
  detail::AnyCodec any = codec.any();
  any.writes_back = [](const void* palette, const Value& value) {
    return Stored::WritesBack(static_cast<const Palette*>(palette)->layout(), value);
  };
  return Codec<Palette>(std::move(any));
}

template <class Key>
const Key& Palette<Key>::Get(int cell) const {
  return layout_.entries.empty() ? DefaultKey<Key>() : layout_.entries[EntryAt(cell)].key;
}

template <class Key>
std::vector<int> Palette<Key>::Counts() const {
  if (!counts_.empty()) return counts_;
  std::vector<int> counts(layout_.entries.size());
  if (counts.empty()) return counts;
  if (layout_.cells.empty()) {
    counts[EntryAt(0)] = kSectionCells;
    return counts;
  }
  if (layout_.cells.size() > kSectionCells) {
    for (int cell = 0; cell < kSectionCells; ++cell) ++counts[EntryAt(cell)];
    return counts;
  }
  const std::array<int, 256> by_id = CountBytes(layout_.cells.view());
  for (size_t i = 0; i < counts.size(); ++i) {
    if (const uint16_t id = layout_.entries[i].id; id < by_id.size()) counts[i] = by_id[id];
  }
  return counts;
}

template <class Key>
void Palette<Key>::Fill(Key key) {
  *this = Palette();
  if (key == DefaultKey<Key>()) return;
  layout_.entries = {{0, std::move(key)}};
  position_of_id_ = {0};
}

template <class Key>
void Palette<Key>::PrepareForChanges() {
  if (layout_.entries.empty()) {
    layout_.entries = {{0, DefaultKey<Key>()}};
    position_of_id_ = {0};
  }
  counts_ = Counts();
  for (size_t i = counts_.size(); i-- > 0;) {
    if (counts_[i] == 0) RemoveEntry(i);
  }
  for (const Entry& entry : layout_.entries) id_of_key_.emplace(entry.key, entry.id);
  if (layout_.cells.empty()) {
    layout_.cells = Bytes(kSectionCells, layout_.fill & 0xff);
    if (layout_.fill > 0xff) {
      layout_.cells.Edit().append(kSectionCells, static_cast<char>(layout_.fill >> 8));
    }
    layout_.fill = 0;
  }
}

template <class Key>
uint16_t Palette<Key>::AddEntry(Key key) {
  uint16_t& id = lowest_free_id_;
  while (id < position_of_id_.size() && position_of_id_[id] != kNoEntry) ++id;
  if (id == position_of_id_.size()) position_of_id_.push_back(kNoEntry);
  position_of_id_[id] = layout_.entries.size();
  id_of_key_.emplace(key, id);
  layout_.entries.push_back({id, std::move(key)});
  counts_.push_back(0);
  return id;
}

template <class Key>
void Palette<Key>::RemoveEntry(size_t position) {
  std::vector<Entry>& entries = layout_.entries;
  std::swap(entries[position], entries.back());
  counts_[position] = counts_.back();
  position_of_id_[entries[position].id] = position;
  position_of_id_[entries.back().id] = kNoEntry;
  lowest_free_id_ = std::min(lowest_free_id_, entries.back().id);
  id_of_key_.erase(entries.back().key);
  entries.pop_back();
  counts_.pop_back();
}

template <class Key>
void Palette<Key>::Set(int cell, Key key) {
  if (Get(cell) == key) return;
  if (counts_.empty()) PrepareForChanges();
  // The old entry goes first, so that a section of all different keys needs no extra one.
  if (const size_t old = EntryAt(cell); --counts_[old] == 0) RemoveEntry(old);
  const auto known = id_of_key_.find(key);
  const uint16_t id = known != id_of_key_.end() ? known->second : AddEntry(std::move(key));
  if (++counts_[position_of_id_[id]] == kSectionCells) {
    Fill(layout_.entries.front().key);
    return;
  }
  std::string& cells = layout_.cells.Edit();
  if (id > 0xff) cells.resize(size_t{2} * kSectionCells);
  cells[cell] = static_cast<char>(id);
  if (cells.size() > kSectionCells) cells[kSectionCells + cell] = static_cast<char>(id >> 8);
}

template class Palette<std::string>;
template class Palette<uint16_t>;
template class Palette<uint8_t>;

}  // namespace worldkeep
