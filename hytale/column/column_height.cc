#include "hytale/column/column_height.h"

#include <algorithm>

#include "chunks/block_change.h"
#include "chunks/column_access.h"
#include "util/errors.h"

namespace worldkeep::hytale {
namespace {

bool IsAir(const Value& stored) {
  if (stored.is_null()) return true;
  const auto section = Holder<ChunkStore>::Decode(Schema::Default().chunks(), stored);
  if (!section.ok() || !section->Kept().empty()) return false;
  const auto* blocks = section->Get<BlockSection>();
  const auto* fluids = section->Get<FluidSection>();
  return (blocks == nullptr || IsAllEmpty(blocks->blocks)) &&
         (fluids == nullptr || IsAllEmpty(fluids->fluids));
}

}  // namespace

std::set<int32_t> SectionsBeyond(Document& column) {
  const std::vector<SectionSlot> sections = SectionsOf(column);
  const int64_t count =
      std::max<int64_t>(kStandardSections, ListsSectionYs(column) ? 0 : std::ssize(sections));
  std::set<int32_t> beyond;
  for (const auto& [y, section] : sections) {
    if ((y < 0 || y >= count) && !IsAir(*section)) beyond.insert(y);
  }
  if (const Document* block_entities = BlockEntitiesOf(column)) {
    for (const Field& each : block_entities->fields()) {
      if (const int32_t y = SectionOfKey(each.key); y < 0 || y >= count) beyond.insert(y);
    }
  }
  return beyond;
}

absl::Status CheckSectionsFit(Document& column) {
  // Otherwise it is as its save had it.
  if (!ListsSectionYs(column)) return absl::OkStatus();
  const std::set<int32_t> beyond = SectionsBeyond(column);
  if (beyond.empty()) return absl::OkStatus();
  return FailedPrecondition(
      "has section {}{}, and Hytale's columns hold only sections 0 to {}", *beyond.begin(),
      beyond.size() == 1 ? "" : fmt::format(" and {} more", beyond.size() - 1),
      kStandardSections - 1);
}

void FitSections(Document& column) {
  if (!ListsSectionYs(column)) return;
  const auto fits = [](int32_t y) { return y >= 0 && y < kStandardSections; };
  Array sections(kStandardSections, Schema::Default().NewSection().Encode());
  for (const auto& [y, section] : SectionsOf(column)) {
    if (fits(y)) sections[y] = std::move(*section);
  }
  Document& chunk_column = *ComponentOf(column, "ChunkColumn");
  chunk_column.Remove("SectionYs");
  chunk_column.Set("Sections", std::move(sections));
  if (Document* block_entities = BlockEntitiesOf(column)) {
    std::erase_if(block_entities->fields(),
                  [&](const Field& each) { return !fits(SectionOfKey(each.key)); });
  }
}

}  // namespace worldkeep::hytale
