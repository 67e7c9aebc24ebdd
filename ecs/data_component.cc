#include "worldkeep/ecs/data_component.h"

#include <algorithm>

#include "util/errors.h"

namespace worldkeep {

DataComponent::DataComponent(const Codec<Document>& codec)
    : codec_(codec), fields_(*codec.Encode({}).As<Document>()) {}

absl::Status DataComponent::Read(const Value& value) {
  Document fields;
  WK_RETURN_IF_ERROR(codec_->any().read(value, &fields));
  fields_ = std::move(*codec_->Encode(fields).As<Document>());
  return absl::OkStatus();
}

absl::Status DataComponent::Set(std::string_view key, Value value) {
  if (!codec_ || std::ranges::count(codec_->shape().fields, key, &FieldShape::key) == 0) {
    return AtKey(key, Invalid("is not a field of this component"));
  }
  Document fields = fields_;
  fields.Set(key, std::move(value));
  return Read(std::move(fields));
}

Codec<DataComponent> DataComponent::MakeCodec(const Codec<Document>& codec) {
  return {[codec](const DataComponent& component) { return codec.Encode(component.fields_); },
          [codec](const Value& value, DataComponent& component) {
            component.codec_ = codec;
            return component.Read(value);
          },
          codec.any().upgrade, codec.status(), codec.shape()};
}

}  // namespace worldkeep
