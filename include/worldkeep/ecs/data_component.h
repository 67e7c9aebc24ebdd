// A component that Registry::RegisterJson defined at run time. Its values are always valid. Many
// threads may read it, or one may change it.
#pragma once

#include <optional>
#include <string_view>

#include "worldkeep/codecs/codec.h"

namespace worldkeep {
namespace detail {
class AnyRegistry;
}  // namespace detail

class DataComponent {
 public:
  // Has no fields. Take a real one from ComponentType::defaults().
  DataComponent() = default;

  // The field in its stored form. Null if there is none, or it is not a T.
  template <class T>
  const T* Get(std::string_view key) const {
    return fields_.Get<T>(key);
  }

  // Fails, and changes nothing, if there is no such field or the value does not suit it.
  absl::Status Set(std::string_view key, Value value);

 private:
  friend class detail::AnyRegistry;

  // `codec` is that of the definition. Every field has its default.
  explicit DataComponent(const Codec<Document>& codec);
  static Codec<DataComponent> MakeCodec(const Codec<Document>& codec);

  absl::Status Read(const Value& value);

  std::optional<Codec<Document>> codec_;
  Document fields_;
};

}  // namespace worldkeep
