// Checks on a decoded field, for BuilderCodec::Field. Any callable that takes the field and returns
// an absl::Status serves as one. On an optional field it sees only a value that is there.
#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"

namespace worldkeep {
namespace detail {

// OK if `holds`, else "must be RELATION BOUND".
absl::Status Must(bool holds, std::string_view relation, double bound);

}  // namespace detail

// These three refuse NaN.
template <class T>
auto AtLeast(T least) {
  return [least](const auto& value) {
    return detail::Must(value >= least, "be at least", static_cast<double>(least));
  };
}

template <class T>
auto AtMost(T most) {
  return [most](const auto& value) {
    return detail::Must(value <= most, "be at most", static_cast<double>(most));
  };
}

template <class T>
auto InRange(T least, T most) {
  return [least, most](const auto& value) {
    return value >= least ? AtMost(most)(value) : AtLeast(least)(value);
  };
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
