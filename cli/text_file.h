// Files that a person has written or saved.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::cli {

// Fails unless it is UTF-8. Drops a byte order mark, and makes line ends "\n". A pipe will do.
absl::StatusOr<std::string> ReadTextFile(const std::string& path, size_t max_mebibytes = 4);

// The same, for certificates or a key.
absl::StatusOr<std::string> ReadPemFile(const std::string& path);

absl::StatusOr<Document> ReadJsonFile(const std::string& path,
                                      JsonDialect dialect = JsonDialect::kExact);

}  // namespace worldkeep::cli
