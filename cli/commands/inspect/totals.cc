#include "cli/commands/inspect/totals.h"

#include <algorithm>

#include "worldkeep/chunks/section.h"

namespace worldkeep::cli {

uint64_t BytesOf(const StoredObject& object) {
  uint64_t bytes = 0;
  for (const Record& record : object.records) bytes += record.payload.size();
  return bytes;
}

uint64_t TickingBlocksOf(const Holder<ChunkStore>& column) {
  uint64_t count = 0;
  const auto* sections = column.Get<ChunkColumn>();
  if (sections == nullptr) return count;
  for (const auto& [y, section] : sections->sections) {
    if (const auto* blocks = section.Get<BlockSection>()) count += blocks->ticking.size();
  }
  return count;
}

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
