#include "hytale/column/payload_components.h"

#include <algorithm>
#include <array>

#include "chunks/column_access.h"
#include "chunks/model_form.h"
#include "codecs/inspect.h"
#include "hytale/column/payloads.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep::hytale {
namespace {

constexpr const char* kData = "Data";
constexpr const char* kVersion = "Version";
constexpr const char* kHeightmap = "HeightmapColumn";

// Version 7 of "Block" is version 6, which the model has, and then a stamp.
constexpr int32_t kPlainBlock = 6;
constexpr int32_t kStampedBlock = 7;
// Version 4 of "BlockChunk" is version 3, which the model has, without the heights.
constexpr int32_t kHeightsAndTints = 3;
constexpr int32_t kTintsAlone = 4;

template <class T>
struct Converter {
  static const Codec<T>& codec() {
    static const auto* const kCodec = new Codec<T>(T::MakeCodec());
    return *kCodec;
  }

  static absl::StatusOr<Document> ToHytale(const Value& stored) {
    T component;
    WK_RETURN_IF_ERROR(codec().any().read(stored, &component));
    const bool all_ours = codec().any().WritesBack(&component, stored);
    const Value ours = all_ours ? Value() : codec().Encode(component);
    Document out;
    for (const Field& field : stored.As<Document>()->fields()) {
      if (field.key == kVersion || (!all_ours && ours.As<Document>()->Find(field.key) == nullptr)) {
        out.fields().push_back(field);
      } else if (out.Find(kData) == nullptr) {
        out.Append(kData, Bytes(WritePayload(component)));
      }
    }
    return out;
  }

  // Nothing unless ToHytale gives back exactly the original.
  static std::optional<Document> FromHytale(const Document& original) {
    const auto* data = original.Get<Bytes>(kData);
    T component;
    if (data == nullptr || !ReadPayload(data->view(), component).ok()) return std::nullopt;
    Value encoded = codec().Encode(component);
    Document& ours = *encoded.As<Document>();
    const Value* version = ours.Find(kVersion);
    const bool has_more = original.fields().size() > (version == nullptr ? 1 : 2);
    if (version != nullptr) {
      if (original.Find(kVersion) == nullptr || *original.Find(kVersion) != *version) {
        return std::nullopt;
      }
      ours.Remove(kVersion);
    }
    Document stored = original;
    std::vector<Field>& fields = stored.fields();
    fields.insert(fields.erase(std::ranges::find(fields, kData, &Field::key)),
                  std::move_iterator(ours.fields().begin()),
                  std::move_iterator(ours.fields().end()));
    const bool comes_back = has_more ? ToHytale(stored).value_or(Document()) == original
                                     : WritePayload(component) == data->view();
    if (!comes_back || !CheckDocument(stored).ok()) return std::nullopt;
    return stored;
  }
};

struct Conversion {
  std::string_view component;
  absl::StatusOr<Document> (*to_hytale)(const Value&);
  std::optional<Document> (*from_hytale)(const Document&);
};

template <class T>
Conversion ConversionOf(std::string_view component) {
  return {component, Converter<T>::ToHytale, Converter<T>::FromHytale};
}

// Calls `visit` with each component that has a payload, and for a section's "Block" with its y.
template <class Visit>
absl::Status ForEachPayload(Document& column, const Visit& visit) {
  static const std::array kConversions = {
      ConversionOf<BlockSection>("Block"), ConversionOf<FluidSection>("Fluid"),
      ConversionOf<BlockPhysics>("BlockPhysics"), ConversionOf<BlockChunk>("BlockChunk"),
      ConversionOf<EnvironmentChunk>("EnvironmentChunk")};
  const auto visit_holder = [&](Document* components, std::optional<int32_t> y) {
    if (components == nullptr) return absl::OkStatus();
    for (Field& field : components->fields()) {
      const auto* conversion = std::ranges::find(kConversions, field.key, &Conversion::component);
      if (conversion == kConversions.end() || field.value.As<Document>() == nullptr) continue;
      const bool is_block = field.key == "Block" && components->Find("Block") == &field.value;
      WK_RETURN_IF_ERROR(
          AtKey(field.key, visit(*conversion, field.value, is_block ? y : std::nullopt)));
    }
    return absl::OkStatus();
  };
  for (const auto& [y, section] : SectionsOf(column)) {
    const absl::Status status = visit_holder(ComponentsOf(*section), y);
    if (!status.ok()) return At(fmt::format("section {}", y), status);
  }
  return visit_holder(ComponentsOf(column), std::nullopt);
}

bool HasVersion(const Document& component, int32_t version) {
  return component.Find(kVersion) != nullptr && *component.Find(kVersion) == version;
}

void ReadBlock(Value& component, const LayoutNote& column, SectionNote& note) {
  Document block = *component.As<Document>();
  auto* data = block.Get<Bytes>(kData);
  const bool stamped =
      HasVersion(block, kStampedBlock) && data != nullptr && data->size() >= sizeof(note.stamp);
  uint64_t stamp = 0;
  if (stamped) {
    const size_t rest = data->size() - sizeof(stamp);
    stamp = ByteReader(data->view().substr(rest)).Big<uint64_t>();
    data->Edit().resize(rest);
    block.Set(kVersion, kPlainBlock);
  }
  std::optional<Document> converted = Converter<BlockSection>::FromHytale(block);
  if (!converted) return;
  component = *std::move(converted);
  note.stamp = stamp;
  note.other_block_version = stamped != column.stamped_blocks;
}

void Stamp(Document& block, uint64_t stamp) {
  block.Set(kVersion, kStampedBlock);
  PutBig(block.Get<Bytes>(kData)->Edit(), stamp);
}

Document UsualHeightmap() {
  return {{"Heightmap", Document{{"Id", "Legacy"}, {"Height", Bytes()}}}};
}

// Null for a height map of any other kind.
Bytes* HeightsIn(Document& component) {
  auto* map = component.Get<Document>("Heightmap");
  const auto* id = map == nullptr ? nullptr : map->Get<std::string>("Id");
  const bool known = id != nullptr && *id == "Legacy" &&
                     (component.Find(kVersion) == nullptr || HasVersion(component, 0));
  return known ? map->Get<Bytes>("Height") : nullptr;
}

// Empty for the order that a BlockChunk takes by itself.
std::vector<int16_t> TableOf(const BlockChunk& surface, TableOrder order) {
  std::vector<int16_t> table;
  for (int i = 0; i < kMapCells && order != TableOrder::kZeroThenByX; ++i) {
    const int16_t height = surface.heights[order == TableOrder::kByX ? IndexInMap(i >> 5, i) : i];
    if (std::ranges::find(table, height) == table.end()) table.push_back(height);
  }
  return table;
}

// Changes a BlockChunk that is in the model's form.
template <class Edit>
absl::Status EditSurface(Value& stored, const Edit& edit) {
  const Codec<BlockChunk>& codec = Converter<BlockChunk>::codec();
  WK_ASSIGN_OR_RETURN(BlockChunk surface, codec.Decode(stored));
  edit(surface);
  WK_ASSIGN_OR_RETURN(stored, codec.Encode(surface, stored));
  return absl::OkStatus();
}

// Makes one BlockChunk of the tints and these heights. Returns whether it could.
bool JoinSurface(Value& stored, std::string_view heights, LayoutNote& note) {
  Document joined = *stored.As<Document>();
  if (heights.size() != HeightMapBytes(heights)) return false;
  joined.Get<Bytes>(kData)->Edit().insert(1, heights);
  joined.Set(kVersion, kHeightsAndTints);
  std::optional<Document> converted = Converter<BlockChunk>::FromHytale(joined);
  if (!converted || converted->Find("NoHeight") != nullptr) return false;
  stored = *std::move(converted);
  note.heights_apart = true;
  return EditSurface(stored,
                     [&note](BlockChunk& surface) {
                       surface.no_height = kNoHeight;
                       for (const TableOrder order : {TableOrder::kByRows, TableOrder::kByX}) {
                         if (surface.height_table != TableOf(surface, order)) continue;
                         surface.height_table.clear();
                         note.table_order = order;
                       }
                     })
      .ok();
}

// Without a height map that can be read, no map cell has a height.
void ReadSplitSurface(Document& components, LayoutNote& note) {
  if (!HasOnce(components, "BlockChunk")) return;
  Value& stored = *components.Find("BlockChunk");
  const auto* tints = stored.As<Document>()->Get<Bytes>(kData);
  if (!HasVersion(*stored.As<Document>(), kTintsAlone) || tints == nullptr || tints->empty())
    return;
  Bytes* heights =
      HasOnce(components, kHeightmap) ? HeightsIn(*components.Get<Document>(kHeightmap)) : nullptr;
  if (heights != nullptr && JoinSurface(stored, heights->view(), note)) {
    *heights = Bytes();
    note.heightmap = Slot::Take(components, kHeightmap, UsualHeightmap());
    return;
  }
  BlockChunk none;
  none.heights.fill(kNoHeight);
  const std::string payload = WritePayload(none).substr(1);
  JoinSurface(stored, payload.substr(0, HeightMapBytes(payload)), note);
}

absl::Status WriteSplitSurface(Document& components, const LayoutNote& note) {
  Value* stored = components.Find("BlockChunk");
  if (stored == nullptr || !IsModelForm("BlockChunk", *stored)) return absl::OkStatus();
  WK_RETURN_IF_ERROR(EditSurface(*stored, [&note](BlockChunk& surface) {
    if (surface.height_table.empty()) surface.height_table = TableOf(surface, note.table_order);
  }));
  WK_ASSIGN_OR_RETURN(Document tints, Converter<BlockChunk>::ToHytale(*stored));
  std::string& data = tints.Get<Bytes>(kData)->Edit();
  const std::string heights = data.substr(1, HeightMapBytes(std::string_view(data).substr(1)));
  data.erase(1, heights.size());
  tints.Set(kVersion, kTintsAlone);
  *stored = std::move(tints);
  if (!note.heightmap || components.Find(kHeightmap) != nullptr) return absl::OkStatus();
  Document component = note.heightmap->Frame(UsualHeightmap());
  if (HeightsIn(component) == nullptr) component = UsualHeightmap();
  *HeightsIn(component) = Bytes(heights);
  note.heightmap->PutBack(components, kHeightmap, std::move(component));
  return absl::OkStatus();
}

}  // namespace

bool HasModelForms(Document& column) {
  return !ForEachPayload(column, [](const Conversion& kind, Value& component, auto) {
            return IsModelForm(kind.component, component) ? absl::CancelledError()
                                                          : absl::OkStatus();
          }).ok();
}

void ReadPayloads(Document& column, LayoutNote& note) {
  if (ComponentsOf(column) == nullptr) return;
  ReadSplitSurface(*ComponentsOf(column), note);
  note.stamped_blocks =
      note.heights_apart || std::ranges::any_of(SectionsOf(column), [](const SectionSlot& each) {
        const Document* components = ComponentsOf(*each.holder);
        const Value* block = components == nullptr ? nullptr : components->Find("Block");
        return block != nullptr && VersionOfComponent(*block) >= kStampedBlock;
      });
  ForEachPayload(column, [&note](const Conversion& kind, Value& component,
                                 std::optional<int32_t> y) {
    if (y) {
      ReadBlock(component, note, note.sections[*y]);
    } else if (auto converted = kind.from_hytale(*component.As<Document>())) {
      component = *std::move(converted);
    }
    return absl::OkStatus();
  }).IgnoreError();
}

absl::Status WritePayloads(Document& column, const LayoutNote& note) {
  if (note.heights_apart && ComponentsOf(column) != nullptr)
    WK_RETURN_IF_ERROR(AtKey("BlockChunk", WriteSplitSurface(*ComponentsOf(column), note)));
  return ForEachPayload(
      column, [&note](const Conversion& kind, Value& component, std::optional<int32_t> y) {
        if (!IsModelForm(kind.component, component)) return absl::OkStatus();
        WK_ASSIGN_OR_RETURN(component, kind.to_hytale(component));
        if (y && note.stamped_blocks != note.Section(*y).other_block_version)
          Stamp(*component.As<Document>(), note.Section(*y).stamp);
        return absl::OkStatus();
      });
}

}  // namespace worldkeep::hytale
