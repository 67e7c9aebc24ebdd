// Helpers for passing on an absl::Status and for saying where it arose.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define WK_RETURN_IF_ERROR(expression)                            \
  do {                                                            \
    if (absl::Status wk_status = (expression); !wk_status.ok()) { \
      return wk_status;                                           \
    }                                                             \
  } while (false)

#define WK_DETAIL_JOIN_INNER(a, b) a##b
#define WK_DETAIL_JOIN(a, b) WK_DETAIL_JOIN_INNER(a, b)

// Assigns the value of an absl::StatusOr to `target`, which may be a declaration.
#define WK_ASSIGN_OR_RETURN(target, expression)                                                  \
  auto WK_DETAIL_JOIN(wk_result, __LINE__) = (expression);                                       \
  if (!WK_DETAIL_JOIN(wk_result, __LINE__).ok())                                                 \
    return WK_DETAIL_JOIN(wk_result, __LINE__).status();                                         \
  target = *std::move(WK_DETAIL_JOIN(wk_result, __LINE__)) /* NOLINT(bugprone-macro-parentheses) \
                                                            */

namespace worldkeep {

// Puts `place` and a colon before the message. These three leave an OK status as it is.
absl::Status At(std::string_view place, const absl::Status& status);

// Add one step to the front of the path in a message, as in "Items[3].Id: expected a string".
absl::Status AtKey(std::string_view key, const absl::Status& status);
absl::Status AtIndex(size_t index, const absl::Status& status);

}  // namespace worldkeep
