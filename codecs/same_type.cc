#include "codecs/same_type.h"

#include <optional>

#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {
namespace {

std::optional<int64_t> WholeNumber(const Value& value) {
  const auto number = detail::ReadInteger(value, INT64_MIN, INT64_MAX);
  return IsNumber(value) && number.ok() ? std::optional(*number) : std::nullopt;
}

}  // namespace

bool IsNumber(const Value& value) {
  return value.As<int32_t>() != nullptr || value.As<int64_t>() != nullptr ||
         value.As<double>() != nullptr;
}

bool IsSame(const Value& a, const Value& b) {
  return a == b || (WholeNumber(a) && WholeNumber(a) == WholeNumber(b));
}

Value InTypeOf(const Value& stored, const Value& replacement) {
  const std::optional<int64_t> whole = WholeNumber(replacement);
  if (!whole || stored.variant().index() == replacement.variant().index()) return replacement;
  if (stored.As<double>() != nullptr) return static_cast<double>(*whole);
  if (stored.As<int64_t>() != nullptr) return *whole;
  if (stored.As<int32_t>() != nullptr && std::in_range<int32_t>(*whole))
    return static_cast<int32_t>(*whole);
  return replacement;
}

}  // namespace worldkeep
