// Assertions on statuses, and readable failures for documents.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "worldkeep/codecs/document.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {

using Code = absl::StatusCode;

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }
template <class T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

testing::AssertionResult Fails(const absl::Status& status, Code code, const std::string& text);

// From JSON in the exact dialect. Aborts if it is not.
Document Json(const std::string& text);

void PrintTo(const Document& document, std::ostream* out);
void PrintTo(const Value& value, std::ostream* out);

}  // namespace worldkeep

#define ASSERT_OK(expression) ASSERT_EQ(StatusOf(expression), absl::OkStatus())

// Expects a failure with `code` whose message contains `text`.
#define EXPECT_FAILS(expression, code, text) EXPECT_TRUE(Fails(StatusOf(expression), code, text))

#define ASSERT_OK_AND_ASSIGN(target, expression)        \
  auto WK_DETAIL_JOIN(result, __LINE__) = (expression); \
  ASSERT_OK(WK_DETAIL_JOIN(result, __LINE__));          \
  target = *std::move(WK_DETAIL_JOIN(result, __LINE__)) /* NOLINT(bugprone-macro-parentheses) */
