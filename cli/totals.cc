#include "worldkeep/cli/totals.h"

#include <algorithm>

#include "worldkeep/chunks/section.h"

namespace worldkeep::cli {
namespace {

size_t CountUnread(const Holder<ChunkStore>& holder) {
  return std::ranges::count_if(holder.Kept(), [](const auto* kept) { return !kept->problem.ok(); });
}

}  // namespace

uint64_t BytesOf(const StoredObject& object) {
  uint64_t bytes = 0;
  for (const Record& record : object.records) bytes += record.payload.size();
  return bytes;
}

void Totals::Add(const Holder<ChunkStore>& column) {
  ++columns;
  unread_components += CountUnread(column);
  if (const auto* chunk = column.Get<EntityChunk>()) entities += chunk->entities.size();
  if (const auto* chunk = column.Get<BlockComponentChunk>()) {
    block_entities += chunk->block_entities.size();
  }
  const auto* sections = column.Get<ChunkColumn>();
  if (sections == nullptr) return;
  for (const auto& [y, section] : sections->sections) {
    unread_components += CountUnread(section);
    if (const auto* blocks = section.Get<BlockSection>()) ticking_blocks += blocks->ticking.size();
  }
}

void Totals::Describe(Outcome& outcome, Rows& rows) const {
  for (const auto& [key, number] :
       {std::pair("columns", columns), std::pair("entities", entities),
        std::pair("block_entities", block_entities), std::pair("ticking_blocks", ticking_blocks)}) {
    outcome.json.Append(key, Count(number));
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    rows.emplace_back(label, Grouped(number));
  }
  outcome.json.Append("unread_components", Count(unread_components));
  if (unread_components > 0) {
    outcome.remarks.push_back("the totals do not cover " + Plural(unread_components, "component") +
                              " kept without being understood");
  }
}

}  // namespace worldkeep::cli
