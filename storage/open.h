// A WorldStorage over a data directory, inside this process.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

struct OpenOptions {
  // Names this program in the journal.
  std::string author;
  // For cached blocks, indexes and write buffers together.
  size_t cache_bytes = size_t{128} << 20;
};

// Makes an empty universe if the folder is missing or empty. One process at a time can have it
// open; to share it, run `worldkeep serve` and use Connect.
absl::StatusOr<std::unique_ptr<WorldStorage>> Open(const std::filesystem::path& data_directory,
                                                   const Schema& schema,
                                                   const OpenOptions& options = {});

}  // namespace worldkeep
