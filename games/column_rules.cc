#include "games/column_rules.h"

#include "chunks/column_access.h"
#include "hytale/column/column_document.h"
#include "hytale/column/column_height.h"
#include "luanti/column/section.h"
#include "luanti/column/settle.h"

namespace worldkeep::games {

absl::Status CheckLayout(const Document& column) { return hytale::CheckLayoutNote(column); }

bool ConvertKeptParts(Document& column) { return hytale::ConvertKeptParts(column); }

void ConvertStored(StoredObject& column) { hytale::ConvertStored(column); }

std::set<int32_t> SectionsBeyondSave(const Traits& game, Document& column) {
  if (game.name != kLuanti) return hytale::SectionsBeyond(column);
  std::set<int32_t> beyond;
  for (const SectionSlot& section : SectionsOf(column)) {
    if (!game.heights.Contains(section.y)) beyond.insert(section.y);
  }
  return beyond;
}

bool SettlesEdits(const Traits& game) { return game.name == kLuanti; }

absl::Status SettleEdit(const Traits& game, ColumnPos position,
                        absl::FunctionRef<Document(ColumnPos)> stored,
                        const std::optional<Area>& replaced, Document& column) {
  if (game.name != kLuanti) return absl::OkStatus();
  return replaced ? luanti::MarkSeams(position, *replaced, stored, column)
                  : luanti::SettleEdit(position, stored(position), column);
}

absl::StatusOr<Document> DescribeCell(const Traits& game, const Holder<ChunkStore>& column,
                                      BlockPos position) {
  if (game.name != kLuanti) return Document();
  return luanti::DescribeNode(column, position);
}

}  // namespace worldkeep::games
