#include "worldkeep/codecs/standard_codecs.h"

#include <cmath>

#include "util/errors.h"

namespace worldkeep::detail {

absl::Status Expected(std::string_view what) { return Invalid("expected {}", what); }

absl::StatusOr<double> ReadNumber(const Value& value, double largest) {
  if (const auto* number = value.As<int32_t>()) return *number;
  if (const auto* number = value.As<int64_t>()) return static_cast<double>(*number);
  const auto* number = value.As<double>();
  if (number == nullptr) return Expected("a number");
  if (std::isfinite(*number) && std::abs(*number) > largest) {
    return Invalid("{} is too large for a float", *number);
  }
  return *number;
}

absl::StatusOr<int64_t> ReadInteger(const Value& value, int64_t least, int64_t most) {
  int64_t number = 0;
  if (const auto* small = value.As<int32_t>()) {
    number = *small;
  } else if (const auto* large = value.As<int64_t>()) {
    number = *large;
  } else if (const auto* real = value.As<double>();
             real != nullptr && std::trunc(*real) == *real && std::abs(*real) <= 0x1p53) {
    number = static_cast<int64_t>(*real);
  } else {
    return Expected("a whole number");
  }
  if (number < least || number > most)
    return Invalid("{} is outside {} to {}", number, least, most);
  return number;
}

std::function<absl::Status(Value&)> UpgradeChildren(std::function<absl::Status(Value&)> child) {
  if (!child) return {};
  return [child = std::move(child)](Value& value) {
    if (auto* array = value.As<Array>()) {
      for (size_t i = 0; i < array->size(); ++i) WK_RETURN_IF_ERROR(AtIndex(i, child((*array)[i])));
    } else if (auto* document = value.As<Document>()) {
      for (Field& field : document->fields()) {
        WK_RETURN_IF_ERROR(AtKey(field.key, child(field.value)));
      }
    }
    return absl::OkStatus();
  };
}

}  // namespace worldkeep::detail
