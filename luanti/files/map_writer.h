// Changes the map blocks of a stopped server's map.sqlite where it lies, in one transaction. Of
// what it replaces it keeps a map.sqlite of those map blocks alone.
#pragma once

#include "saves/save.h"

namespace worldkeep::luanti {

// The save must outlive it.
std::unique_ptr<saves::ColumnWriter> NewMapWriter(const saves::Save& save,
                                                  const saves::SaveWorld& world,
                                                  saves::Replacements& files);

}  // namespace worldkeep::luanti
