#include "cli/commands/inspect/totals.h"

#include <algorithm>

namespace worldkeep::cli {

void Totals::Add(const Address& address, const Holder<ChunkStore>& column) {
  ++columns;
  unread.Add(address, UnreadPartsOf(column));
  if (const auto* chunk = column.Get<EntityChunk>()) entities += chunk->entities.size();
  if (const auto* chunk = column.Get<BlockComponentChunk>()) {
    block_entities += chunk->block_entities.size();
  }
  ticking_blocks += TickingBlocksOf(column);
}

void Totals::Describe(CommandResult& result, Rows& rows) const {
  for (const auto& [key, number] :
       {std::pair("columns", columns), std::pair("entities", entities),
        std::pair("block_entities", block_entities), std::pair("ticking_blocks", ticking_blocks)}) {
    result.json.Append(key, Count(number));
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    rows.emplace_back(label, Grouped(number));
  }
  result.json.Append("unread_components", Count(unread.count()));
  std::ranges::copy(unread.Lines(kCellsAndHolders), std::back_inserter(result.left_out));
  std::ranges::copy(unread.Lines(kAnyContents, kCellsAndHolders), std::back_inserter(result.notes));
}

}  // namespace worldkeep::cli
