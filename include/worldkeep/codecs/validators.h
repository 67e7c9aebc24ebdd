// Checks on a decoded field, for BuilderCodec::Field. Any callable that takes the field and returns
// an absl::Status serves as one. On an optional field it sees only a value that is there.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "worldkeep/codecs/duration.h"

namespace worldkeep {
namespace detail {

// OK if `holds`, else "must be RELATION BOUND".
absl::Status Must(bool holds, std::string_view relation, double bound);

template <class T>
std::optional<double> AsNumber(const std::optional<T>& bound) {
  if (!bound) return std::nullopt;
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(*bound);
  } else {
    return Seconds(*bound);
  }
}

}  // namespace detail

// Bounds on a number or a Duration, both included. It refuses NaN, and is part of the field's
// shape.
template <class T>
struct Range {
  std::optional<T> least;
  std::optional<T> most;

  absl::Status operator()(const auto& value) const {
    if (least)
      WK_RETURN_IF_ERROR(detail::Must(value >= *least, "be at least", *detail::AsNumber(least)));
    return most ? detail::Must(value <= *most, "be at most", *detail::AsNumber(most))
                : absl::OkStatus();
  }
};

template <class T>
Range<T> AtLeast(T least) {
  return {least, std::nullopt};
}

template <class T>
Range<T> AtMost(T most) {
  return {std::nullopt, most};
}

template <class T>
Range<T> InRange(T least, T most) {
  return {least, most};
}

// These two are for strings (in bytes), lists and maps.
inline auto NotEmpty() {
  return [](const auto& value) {
    return value.empty() ? absl::InvalidArgumentError("must not be empty") : absl::OkStatus();
  };
}

inline auto MaxSize(size_t most) {
  return [most](const auto& value) {
    return detail::Must(value.size() <= most, "have a size of at most", static_cast<double>(most));
  };
}

}  // namespace worldkeep
