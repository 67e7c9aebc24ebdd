#include "games/column_rules.h"

#include "hytale/column/column_document.h"
#include "hytale/column/column_height.h"

namespace worldkeep::games {

absl::Status CheckLayout(const Document& column) { return hytale::CheckLayoutNote(column); }

bool ConvertKeptParts(Document& column) { return hytale::ConvertKeptParts(column); }

void ConvertStored(StoredObject& column) { hytale::ConvertStored(column); }

std::set<int32_t> SectionsBeyondSave(Document& column) { return hytale::SectionsBeyond(column); }

}  // namespace worldkeep::games
