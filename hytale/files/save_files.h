// Reads the files of a save that are not regions, as the game would.
#pragma once

#include <string>

#include "hytale/files/file_tree.h"
#include "worldkeep/chunks/address.h"

namespace worldkeep::hytale {

struct SaveFile {
  std::string path;  // in the tree
  bool present = false;
  bool has_backup = false;  // PATH.bak, the game's previous copy of a JSON file
};

struct FileContent {
  Content content;
  // Empty, or what a person should know: that the backup was used, or why JSON is kept as bytes.
  std::string note{};
  bool broken = false;  // the bytes should have been JSON, and are not
  bool utf16 = false;   // that is why
};

// A document if the file is JSON that a document holds exactly; otherwise its bytes. A broken or
// missing file gives way to its .bak, but one in UTF-16 does not: it is whole, and newer.
absl::StatusOr<FileContent> ReadSaveFile(const FileTree& tree, const SaveFile& file);

// As an import marks it.
uint64_t HashOfContent(const Content& content);

}  // namespace worldkeep::hytale
