#include "worldkeep/hytale/column_document.h"

#include <algorithm>

#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/chunks/schema.h"
#include "worldkeep/codecs/bson.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/inspect.h"
#include "worldkeep/hytale/internal/payloads.h"

namespace worldkeep::hytale {
namespace {

constexpr const char* kData = "Data";
constexpr const char* kVersion = "Version";

// Converts one kind of component. Our fields take the place of "Data"; any others stay as they are.
template <class T>
struct Converter {
  static const Codec<T>& codec() {
    static const auto* const kCodec = new Codec<T>(T::MakeCodec());
    return *kCodec;
  }

  static absl::StatusOr<Document> ToHytale(const Document& stored) {
    WK_ASSIGN_OR_RETURN(const T component, codec().Decode(stored));
    const Value ours = codec().Encode(component);
    Document out;
    for (const Field& field : stored.fields()) {
      if (field.key == kVersion || ours.As<Document>()->Find(field.key) == nullptr) {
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
    if (const Value* version = ours.Find(kVersion)) {
      if (original.Find(kVersion) == nullptr || *original.Find(kVersion) != *version) {
        return std::nullopt;
      }
      ours.Remove(kVersion);
    }
    Document stored = original;
    std::vector<Field>& fields = stored.fields();
    fields.insert(fields.erase(std::ranges::find(fields, kData, &Field::key)),
                  ours.fields().begin(), ours.fields().end());
    const absl::StatusOr<Document> again = ToHytale(stored);
    if (!again.ok() || *again != original || !CheckDocument(stored).ok()) return std::nullopt;
    return stored;
  }
};

struct Conversion {
  std::string_view component;
  absl::StatusOr<Document> (*to_hytale)(const Document&);
  std::optional<Document> (*from_hytale)(const Document&);
};

template <class T>
Conversion ConversionOf(std::string_view component) {
  return {component, Converter<T>::ToHytale, Converter<T>::FromHytale};
}

// Calls `visit` with each component of the column and of its sections that has a payload.
template <class Visit>
absl::Status ForEachPayload(Document& column, const Visit& visit) {
  static const std::array kConversions = {
      ConversionOf<BlockSection>("Block"), ConversionOf<FluidSection>("Fluid"),
      ConversionOf<BlockPhysics>("BlockPhysics"), ConversionOf<BlockChunk>("BlockChunk"),
      ConversionOf<EnvironmentChunk>("EnvironmentChunk")};
  const auto visit_holder = [&](Document* components) {
    if (components == nullptr) return absl::OkStatus();
    for (Field& field : components->fields()) {
      const auto* conversion = std::ranges::find(kConversions, field.key, &Conversion::component);
      if (conversion == kConversions.end() || field.value.As<Document>() == nullptr) continue;
      WK_RETURN_IF_ERROR(AtKey(field.key, visit(*conversion, field.value)));
    }
    return absl::OkStatus();
  };
  for (const auto& [y, section] : SectionsOf(column)) {
    const absl::Status status = visit_holder(ComponentsOf(*section));
    if (!status.ok()) return At(fmt::format("section {}", y), status);
  }
  return visit_holder(column.Get<Document>("Components"));
}

// Hytale places sections by their rank, from 0.
absl::Status FillSections(Document& column) {
  Document* chunk_column = ComponentOf(column, "ChunkColumn");
  if (chunk_column == nullptr || chunk_column->Find("SectionYs") == nullptr)
    return absl::OkStatus();
  Array sections(kStandardSections, Schema::Default().NewSection().Encode());
  for (const auto& [y, section] : SectionsOf(column)) {
    if (y < 0 || y >= kStandardSections) {
      return Refused("has section {}, and Hytale's columns hold only sections 0 to {}", y,
                     kStandardSections - 1);
    }
    sections[y] = std::move(*section);
  }
  chunk_column->Remove("SectionYs");
  chunk_column->Set("Sections", std::move(sections));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ConvertedColumn> ColumnFromBson(std::string_view bson) {
  ConvertedColumn column;
  WK_ASSIGN_OR_RETURN(column.document, FromBson(bson));
  const Document* chunk_column = ComponentOf(column.document, "ChunkColumn");
  if (chunk_column != nullptr && chunk_column->Find("SectionYs") != nullptr) {
    return Invalid("ChunkColumn: has the key SectionYs, which worldkeep reserves");
  }
  WK_RETURN_IF_ERROR(ForEachPayload(column.document, [&](const Conversion& kind, Value& component) {
    if (IsModelForm(kind.component, component)) return Invalid("has keys that worldkeep reserves");
    if (auto converted = kind.from_hytale(*component.As<Document>())) {
      component = *std::move(converted);
    } else {
      ++column.kept_payloads;
    }
    return absl::OkStatus();
  }));
  return column;
}

absl::StatusOr<std::string> ColumnToBson(Document column) {
  WK_RETURN_IF_ERROR(FillSections(column));
  WK_RETURN_IF_ERROR(ForEachPayload(column, [](const Conversion& kind, Value& component) {
    if (!IsModelForm(kind.component, component)) return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(component, kind.to_hytale(*component.As<Document>()));
    return absl::OkStatus();
  }));
  return ToBson(column);
}

}  // namespace worldkeep::hytale
