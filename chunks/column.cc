#include "worldkeep/chunks/column.h"

#include <algorithm>

#include "chunks/model_form.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

using Sections = decltype(ChunkColumn::sections);

// An array of the sections, which are read as 0, 1, 2 and so on.
Codec<Sections> SectionsCodec(const Codec<Holder<ChunkStore>>& holder) {
  return {[](const Sections& sections) {
            Array array;
            for (const auto& [y, section] : sections) array.emplace_back(section.Encode());
            return array;
          },
          [holder](const Value& value, Sections& sections) {
            const auto* array = value.As<Array>();
            if (array == nullptr) return detail::Expected("an array");
            for (int32_t i = 0; i < std::ssize(*array); ++i) {
              if (i > 0 && (*array)[i] == (*array)[i - 1]) {  // as those of air are
                sections[i] = sections[i - 1];
              } else {
                WK_RETURN_IF_ERROR(AtIndex(i, holder.any().read((*array)[i], &sections[i])));
              }
            }
            return absl::OkStatus();
          },
          detail::UpgradeChildren(holder.any().upgrade)};
}

// The y of each section, unless they are Hytale's ten. Reading moves the sections to their places.
Codec<Sections> SectionYsCodec() {
  return {[](const Sections& sections) {
            if (sections.empty() ||
                (sections.size() == kStandardSections && sections.begin()->first == 0 &&
                 sections.rbegin()->first == kStandardSections - 1)) {
              return Value();
            }
            Array ys;
            for (const auto& [y, section] : sections) ys.emplace_back(y);
            return Value(std::move(ys));
          },
          [](const Value& value, Sections& sections) {
            const auto* ys = value.As<Array>();
            if (ys == nullptr || ys->size() != sections.size()) {
              return detail::Expected("one y for each section");
            }
            Sections placed;
            for (auto& [i, section] : sections) {
              const auto* y = (*ys)[i].As<int32_t>();
              const int32_t least = placed.empty() ? kMinSectionY : placed.rbegin()->first + 1;
              if (y == nullptr || *y < least || *y > kMaxSectionY) {
                return AtIndex(i, Invalid("expected a y from {} to {}", least, kMaxSectionY));
              }
              placed.emplace(*y, std::move(section));
            }
            sections = std::move(placed);
            return absl::OkStatus();
          }};
}

// A document keyed by the index of each block, in decimal.
Codec<std::vector<BlockEntity>> BlockEntitiesCodec(const Codec<Holder<ChunkStore>>& holder) {
  return {[](const std::vector<BlockEntity>& list) {
            Document document;
            for (const auto& each : list) {
              document.Append(std::to_string(each.index), each.holder.Encode());
            }
            return document;
          },
          [holder](const Value& value, std::vector<BlockEntity>& list) {
            const auto* document = value.As<Document>();
            if (document == nullptr) return detail::Expected("a document");
            for (const Field& field : document->fields()) {
              const auto index = ParseInteger<int32_t>(field.key);
              if (!index) return AtKey(field.key, Invalid("is not the index of a block"));
              BlockEntity& entity = list.emplace_back(BlockEntity{*index, {}});
              WK_RETURN_IF_ERROR(AtKey(field.key, holder.any().read(field.value, &entity.holder)));
            }
            return absl::OkStatus();
          },
          detail::UpgradeChildren(holder.any().upgrade)};
}

// Holders keep all that they are read from, so a component that has nothing but its list does too.
bool HasOnlyItsList(const Value& value) {
  const Document& component = *value.As<Document>();
  return component.fields().size() == 1 && component.Find("Version") == nullptr;
}

bool HasOnlyStandardSections(const Value& value) {
  const Array* sections = value.As<Document>()->Get<Array>("Sections");
  return HasOnlyItsList(value) && sections != nullptr && sections->size() == kStandardSections;
}

// A component whose holders lie under another key must not pass for one without any.
template <class T>
Codec<T> OnlyInKnownForm(const char* name, const Codec<T>& codec) {
  detail::AnyCodec any = codec.any();
  any.writes_back = [write = any.write](const void* object, const Value& value) {
    const auto is_usual = std::same_as<T, ChunkColumn> ? HasOnlyStandardSections : HasOnlyItsList;
    return is_usual(value) || write(object) == value;
  };
  any.read = [name, read = any.read](const Value& value, void* object) {
    WK_RETURN_IF_ERROR(read(value, object));
    return IsReadableList(name, *value.As<Document>()) ? absl::OkStatus()
                                                       : Invalid("has keys that are not known");
  };
  return Codec<T>(std::move(any));
}

}  // namespace

Codec<WorldChunk> WorldChunk::MakeCodec() { return BuilderCodec<WorldChunk>(); }

Codec<ChunkColumn> ChunkColumn::MakeCodec(const Registry<ChunkStore>& registry) {
  return OnlyInKnownForm<ChunkColumn>(
      "ChunkColumn", BuilderCodec<ChunkColumn>()
                         .Field("Sections", &ChunkColumn::sections,
                                SectionsCodec(Holder<ChunkStore>::CodecFor(registry)))
                         .Field("SectionYs", &ChunkColumn::sections, SectionYsCodec()));
}

const Holder<ChunkStore>* BlockComponentChunk::Find(int32_t index) const {
  const auto found = std::ranges::find(block_entities, index, &BlockEntity::index);
  return found == block_entities.end() ? nullptr : &found->holder;
}

Codec<BlockComponentChunk> BlockComponentChunk::MakeCodec(const Registry<ChunkStore>& registry) {
  return OnlyInKnownForm<BlockComponentChunk>(
      "BlockComponentChunk", BuilderCodec<BlockComponentChunk>().Field(
                                 "BlockComponents", &BlockComponentChunk::block_entities,
                                 BlockEntitiesCodec(Holder<ChunkStore>::CodecFor(registry))));
}

Codec<EntityChunk> EntityChunk::MakeCodec(const Registry<EntityStore>& registry) {
  return OnlyInKnownForm<EntityChunk>(
      "EntityChunk",
      BuilderCodec<EntityChunk>().Field("Entities", &EntityChunk::entities,
                                        ListOf(Holder<EntityStore>::CodecFor(registry))));
}

Codec<ScheduledTicks> ScheduledTicks::MakeCodec() {
  return BuilderCodec<ScheduledTicks>()
      .Field("Cells", &ScheduledTicks::cells)
      .Field("Millis", &ScheduledTicks::millis, Unit{"milliseconds"});
}

Codec<BlockHealthChunk> BlockHealthChunk::MakeCodec() {
  return BuilderCodec<BlockHealthChunk>().Field("Data", &BlockHealthChunk::data);
}

}  // namespace worldkeep
