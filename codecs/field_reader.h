// Goes through the fields of a document in their order, for those who expect a certain one.
#pragma once

#include <span>
#include <string_view>

#include "worldkeep/codecs/document.h"

namespace worldkeep {

class FieldReader {
 public:
  explicit FieldReader(const Document& document) : rest_(document.fields()) {}

  // Takes the next field if it has that key. Otherwise null.
  const Value* Next(std::string_view key) {
    if (rest_.empty() || rest_.front().key != key) return nullptr;
    const Value* value = &rest_.front().value;
    rest_ = rest_.subspan(1);
    return value;
  }

  bool NextIs(std::string_view key, const Value& expected) {
    const Value* value = Next(key);
    return value != nullptr && *value == expected;
  }

  bool done() const { return rest_.empty(); }

 private:
  std::span<const Field> rest_;
};

}  // namespace worldkeep
