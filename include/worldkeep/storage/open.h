// A WorldStorage over a data directory, inside this process.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

struct OpenOptions {
  // Names this program in the journal.
  std::string author{};
  // Has commits checked against the schema's components, as this game's definitions of them.
  std::optional<std::string> publish_as = "";
  // For cached objects, blocks, indexes and write buffers together.
  size_t cache_bytes = size_t{128} << 20;
};

// Makes an empty universe if the folder is missing or empty. One process at a time can have it
// open; to share it, run `worldkeep serve` and use Connect.
absl::StatusOr<std::unique_ptr<WorldStorage>> Open(const std::filesystem::path& data_directory,
                                                   const Schema& schema,
                                                   const OpenOptions& options = {});

}  // namespace worldkeep
