#include "world/objects/value_check.h"

#include "codecs/data_codec.h"
#include "codecs/inspect.h"
#include "records/record_documents.h"

namespace worldkeep {
namespace {

template <class T>
const T* LiveIn(const detail::AnyHolder& holder) {
  return static_cast<const T*>(holder.Find(typeid(T)));
}

}  // namespace

void ForEachValue(UnitId id, SaveUnit::Kind kind, const detail::AnyHolder& value,
                  const std::vector<int32_t>& sections,
                  absl::FunctionRef<void(const Touch&, const detail::AnyHolder&)> visit) {
  const auto in_holder = [&](Touch::Part part, int32_t key, const detail::AnyHolder& holder) {
    holder.ForEachLive([&](const detail::ComponentDefinition& component, const void*) {
      const std::type_index type = component.ops->type;
      if (component.codec && type != typeid(ChunkColumn) && type != typeid(BlockComponentChunk))
        visit({id, part, key, &component}, holder);
    });
  };
  in_holder(Touch::Part::kSelf, 0, value);
  if (kind != SaveUnit::Kind::kTerrain) return;
  for (const int32_t y : sections) {
    const detail::AnyHolder* section = HolderAt(value, {id, Touch::Part::kSection, y});
    if (section != nullptr) in_holder(Touch::Part::kSection, y, *section);
  }
  if (const auto* all = LiveIn<BlockComponentChunk>(value)) {
    for (const auto& [index, holder] : all->block_entities)
      in_holder(Touch::Part::kCell, index, holder.any());
  }
}

const detail::AnyHolder* HolderAt(const detail::AnyHolder& value, const Touch& at) {
  if (at.part == Touch::Part::kSelf) return &value;
  if (at.part == Touch::Part::kSection) {
    const auto* all = LiveIn<ChunkColumn>(value);
    return all != nullptr && all->sections.contains(at.key) ? &all->sections.at(at.key).any()
                                                            : nullptr;
  }
  const auto* all = LiveIn<BlockComponentChunk>(value);
  const Holder<ChunkStore>* found = all == nullptr ? nullptr : all->Find(at.key);
  return found == nullptr ? nullptr : &found->any();
}

absl::Status CheckReadable(const detail::ComponentDefinition& component, const Value& value) {
  return AtKey(component.name, component.Read(value).status());
}

ValueCheck::ValueCheck(const std::vector<PublishedComponent>& published) {
  for (const PublishedComponent& each : published) {
    if (const absl::StatusOr<Codec<Document>> codec = DataCodec(each.definition); codec.ok())
      published_[{each.of_chunks, each.name}].push_back(*codec);
  }
}

absl::Status ValueCheck::operator()(SaveUnit::Kind kind,
                                    const detail::ComponentDefinition& component,
                                    const Value& value) const {
  WK_RETURN_IF_ERROR(CheckReadable(component, value));
  const Document alone = {{component.name, value}};
  WK_RETURN_IF_ERROR(CheckDocument(alone));
  // As deep as it lies in a column.
  absl::Status fits = CheckDocument(ColumnWith({Document{{"Components", alone}}}));
  if (fits.ok() && UnpackedSize(alone) > kRecordPartBytes)
    fits = PackRecord({RecordKind::kDocument}, alone).status();
  WK_RETURN_IF_ERROR(At(component.name, fits));
  const auto definitions = published_.find({kind == SaveUnit::Kind::kTerrain, component.name});
  if (definitions == published_.end() || kind == SaveUnit::Kind::kResource) return absl::OkStatus();
  return At("breaks its published definition",
            AtKey(component.name, CheckByDefinitions(definitions->second, value)));
}

}  // namespace worldkeep
