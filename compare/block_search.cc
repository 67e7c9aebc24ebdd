#include "compare/block_search.h"

#include <algorithm>

#include "chunks/holder_values.h"
#include "chunks/unread.h"
#include "records/partial_unpack.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

class BlockSearch {
 public:
  BlockSearch(const std::string& pattern, ColumnPos column, size_t places)
      : pattern_(pattern), column_(column), places_(places) {}

  bool MayBeIn(const Document& section) const {
    const auto has = [this](const Array* names) {
      return names != nullptr && std::ranges::any_of(*names, [this](const Value& name) {
               return name.As<std::string>() != nullptr && IsWanted(*name.As<std::string>());
             });
    };
    return has(PaletteKeys(section, "Block", "Blocks")) ||
           has(PaletteKeys(section, "Fluid", "Fluids"));
  }

  void Search(const Palette<std::string>& palette, int32_t y) {
    std::vector<FoundBlocks*> by_entry;
    for (const auto& entry : palette.layout().entries)
      by_entry.push_back(IsWanted(entry.key)
                             ? &found_.try_emplace(entry.key, FoundBlocks{entry.key}).first->second
                             : nullptr);
    if (std::ranges::count(by_entry, nullptr) == std::ssize(by_entry)) return;
    for (int cell = kSectionCells - 1; cell >= 0; --cell) {
      FoundBlocks* found = by_entry[palette.EntryAt(cell)];
      if (found != nullptr && ++found->count <= places_)
        found->first.push_back(BlockInColumn(column_, y * kSectionCells + cell));
    }
  }

  std::vector<FoundBlocks> Finish() {
    std::vector<FoundBlocks> all;
    for (auto& [name, found] : found_) {
      if (found.count > 0) all.push_back(std::move(found));
    }
    return all;
  }

 private:
  bool IsWanted(const std::string& name) const {
    return name != kEmpty && MatchesBlock(pattern_, name);
  }

  const std::string& pattern_;
  ColumnPos column_;
  size_t places_;
  std::map<std::string, FoundBlocks> found_;
};

}  // namespace

absl::StatusOr<std::vector<FoundBlocks>> FindBlocks(const StoredObject& column,
                                                    const std::string& pattern, size_t places) {
  BlockSearch search(pattern, column.address.column, places);
  WK_ASSIGN_OR_RETURN(Content content, UnpackWithout(column, [&](const Document& section) {
                        return search.MayBeIn(section);
                      }));
  auto& document = std::get<Document>(content);
  WK_RETURN_IF_ERROR(At(column.address.ToString(), RefuseUnread(UnreadPartsOf(document, kCells))));
  std::vector<SectionSlot> sections = SectionsOf(document);
  std::ranges::reverse(sections);
  for (const SectionSlot& slot : sections) {
    auto* holder = slot.holder->As<Document>();
    if (holder == nullptr || !search.MayBeIn(*holder)) continue;
    WK_ASSIGN_OR_RETURN(const auto section,
                        Holder<ChunkStore>::Decode(Schema::Default().chunks(), std::move(*holder)));
    if (const auto* blocks = section.Get<BlockSection>()) search.Search(blocks->blocks, slot.y);
    if (const auto* fluids = section.Get<FluidSection>()) search.Search(fluids->fluids, slot.y);
  }
  return search.Finish();
}

}  // namespace worldkeep
