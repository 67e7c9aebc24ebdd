// The only SQL that the bridge answers: that of Luanti's map.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace worldkeep::luanti {

enum class Statement : uint8_t {
  kFindTable,
  kCreateTable,
  kBegin,
  kCommit,
  kRollback,
  kRead,
  kWrite,
  kDelete,
  kList,
};

// Spaces, case and a final semicolon do not count.
absl::StatusOr<Statement> StatementOf(std::string_view sql);

// The one that Luanti prepares under that name.
std::optional<Statement> StatementNamed(std::string_view name);

constexpr size_t ParametersOf(Statement statement) {
  if (statement == Statement::kWrite) return 4;
  return statement == Statement::kRead || statement == Statement::kDelete ? 3 : 0;
}

}  // namespace worldkeep::luanti
