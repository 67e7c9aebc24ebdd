// Failures with formatted messages. docs/api.md says what each code means to a caller.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

#include "worldkeep/codecs/status.h"

namespace worldkeep {

// A callable that makes a status of one code from a format string.
struct ErrorKind {
  absl::StatusCode code;

  template <class... Args>
  absl::Status operator()(fmt::format_string<Args...> format, Args&&... args) const {
    return {code, fmt::format(format, std::forward<Args>(args)...)};
  }
};

// NOLINTBEGIN(readability-identifier-naming): these are called like functions.
inline constexpr ErrorKind Invalid{absl::StatusCode::kInvalidArgument};
inline constexpr ErrorKind OutOfRange{absl::StatusCode::kOutOfRange};
inline constexpr ErrorKind NotFound{absl::StatusCode::kNotFound};
inline constexpr ErrorKind DataLoss{absl::StatusCode::kDataLoss};
inline constexpr ErrorKind Unimplemented{absl::StatusCode::kUnimplemented};
inline constexpr ErrorKind Aborted{absl::StatusCode::kAborted};
inline constexpr ErrorKind FailedPrecondition{absl::StatusCode::kFailedPrecondition};
inline constexpr ErrorKind Exists{absl::StatusCode::kAlreadyExists};
inline constexpr ErrorKind Exhausted{absl::StatusCode::kResourceExhausted};
inline constexpr ErrorKind Unavailable{absl::StatusCode::kUnavailable};
// NOLINTEND(readability-identifier-naming)

// Whether the same call may well succeed later.
inline bool IsTransient(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsResourceExhausted(status);
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

}  // namespace worldkeep
