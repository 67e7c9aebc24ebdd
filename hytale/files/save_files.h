// Reads the files of a save that are not regions, as the game would.
#pragma once

#include "saves/save.h"

namespace worldkeep::hytale {

// A document if the file is JSON that a document holds exactly; otherwise its bytes. A broken or
// missing file gives way to its .bak, but one in UTF-16 does not: it is whole, and newer.
absl::StatusOr<saves::FileContent> ReadSaveFile(const saves::FileTree& tree,
                                                const saves::SaveFile& file);

}  // namespace worldkeep::hytale
