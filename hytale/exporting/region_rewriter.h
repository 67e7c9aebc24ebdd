// Changes the columns of a world by replacing its region files.
#pragma once

#include "saves/save.h"

namespace worldkeep::hytale {

std::unique_ptr<saves::ColumnWriter> NewRegionRewriter(std::filesystem::path chunks,
                                                       saves::Replacements& files);

}  // namespace worldkeep::hytale
