#include "luanti/block_column.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "chunks/unread.h"
#include "luanti/column/objects.h"
#include "records/column_records.h"
#include "records/record_documents.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {

absl::StatusOr<BlockColumn> BlockColumn::Of(ColumnPos position, Document column) {
  BlockColumn blocks(position);
  WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(column, kCellsAndHolders, {1, 0})));
  for (const auto& [y, holder] : SectionsOf(column)) blocks.sections_[y] = {std::move(*holder)};
  if (Document* all = BlockEntitiesOf(column)) {
    for (auto& [key, holder] : all->fields()) {
      const int32_t index = ParseInteger<int32_t>(key).value_or(0);
      blocks.holders_[MapPos::In({position, index >> 15}, EighthOfCell(index))]
          .nodes[NodeOfCell(index)] = std::move(*holder.As<Document>());
    }
  }
  if (Array* all = EntitiesOf(column)) {
    for (Value& entity : *all) {
      WK_ASSIGN_OR_RETURN(const MapPos home, HomeOf(entity, position));
      blocks.holders_[home].objects.push_back(std::move(entity));
    }
  }
  if (Document* components = ComponentsOf(column)) blocks.others_ = std::move(*components);
  for (const char* name : {"WorldChunk", "ChunkColumn", "BlockComponentChunk", "EntityChunk"})
    blocks.others_.Remove(name);
  return blocks;
}

absl::StatusOr<BlockColumn> BlockColumn::Of(ColumnPos position,
                                            const std::vector<Record>& records) {
  const auto is_section = [](const Record& each) { return each.id.kind == RecordKind::kSection; };
  std::vector<Record> rest;
  std::ranges::remove_copy_if(records, std::back_inserter(rest), is_section);
  WK_ASSIGN_OR_RETURN(RecordDocuments documents, AsStored(UnpackRecords(rest)));
  // A column with null for a section would count as one that cannot be read.
  for (const Record& record : records) {
    if (is_section(record)) documents[record.id] = Document();
  }
  WK_ASSIGN_OR_RETURN(Document column, AsStored(JoinColumn(std::move(documents))));
  WK_ASSIGN_OR_RETURN(BlockColumn blocks, Of(position, std::move(column)));
  for (const Record& record : records) {
    if (is_section(record)) blocks.sections_[record.id.section] = {Value(), record.payload};
  }
  return blocks;
}

std::vector<int32_t> BlockColumn::SectionYs() const {
  std::vector<int32_t> ys;
  ys.reserve(sections_.size());
  for (const auto& [y, slot] : sections_) ys.push_back(y);
  return ys;
}

size_t BlockColumn::entity_count() const {
  size_t count = 0;
  for (const auto& [block, holders] : holders_) count += holders.objects.size();
  return count;
}

absl::StatusOr<Section> BlockColumn::Open(int32_t y) const {
  const auto decode = [&]() -> absl::StatusOr<Section> {
    const auto slot = sections_.find(y);
    if (slot == sections_.end()) return Section();
    if (slot->second.packed.empty()) return Section::Decode(slot->second.holder);
    WK_ASSIGN_OR_RETURN(
        RecordDocuments documents,
        AsStored(UnpackRecords({{{RecordKind::kSection, y}, slot->second.packed}})));
    return Section::Decode(std::move(documents.begin()->second));
  };
  absl::StatusOr<Section> section = decode();
  if (!section.ok()) return At(fmt::format("section {}", y), section.status());
  return section;
}

absl::StatusOr<SectionBlocks> BlockColumn::Read(int32_t y, Effort effort) const {
  SectionBlocks blocks;
  if (!sections_.contains(y)) return blocks;
  WK_ASSIGN_OR_RETURN(const Section section, Open(y));
  for (int eighth = 0; eighth < kEighths; ++eighth) {
    WK_ASSIGN_OR_RETURN(blocks[eighth],
                        Render(section, MapPos::In({position_, y}, eighth), effort));
  }
  return blocks;
}

absl::StatusOr<std::optional<std::string>> BlockColumn::Render(const Section& section, MapPos at,
                                                               Effort effort) const {
  const int eighth = at.eighth();
  if (section.blocks[eighth]) {
    const BlockHolders none;
    absl::StatusOr<std::string> bytes =
        RenderBlock(section, eighth, holders_.contains(at) ? holders_.at(at) : none, effort);
    if (!bytes.ok()) return At(at.ToString(), bytes.status());
    return *std::move(bytes);
  }
  if (!section.unread.contains(eighth)) return std::nullopt;
  return std::string(section.unread.at(eighth).view());
}

absl::StatusOr<std::vector<MapPos>> BlockColumn::List() const {
  std::vector<MapPos> blocks;
  for (const auto& [y, slot] : sections_) {
    WK_ASSIGN_OR_RETURN(const Section section, Open(y));
    for (int eighth = 0; eighth < kEighths; ++eighth) {
      if (section.blocks[eighth] || section.unread.contains(eighth))
        blocks.push_back(MapPos::In({position_, y}, eighth));
    }
  }
  return blocks;
}

absl::Status BlockColumn::Write(const Blocks& blocks, std::vector<std::string>& faults) {
  std::map<int32_t, std::vector<const Blocks::value_type*>> by_section;
  for (const auto& block : blocks) by_section[block.first.section().y].push_back(&block);
  for (const auto& [y, changes] : by_section) {
    WK_ASSIGN_OR_RETURN(Section section, Open(y));
    for (const auto* change : changes) {
      const auto& [at, bytes] = *change;
      holders_.erase(at);
      if (!bytes) {
        RemoveBlock(at.eighth(), section);
      } else if (auto holders = ReadBlock(*bytes, at, section); !holders.ok()) {
        section.unread[at.eighth()] = Bytes(*bytes);
        faults.push_back(MessageOf(At(at.ToString(), holders.status())) + "; kept as it came");
      } else if (!holders->nodes.empty() || !holders->objects.empty()) {
        holders_[at] = *std::move(holders);
      }
    }
    sections_.erase(y);
    if (!section.empty()) sections_[y] = {section.Encode()};
  }
  return absl::OkStatus();
}

Document BlockColumn::ToDocument() const {
  Array sections;
  Array ys;
  for (const auto& [y, slot] : sections_) {
    sections.push_back(slot.holder);
    ys.emplace_back(y);
  }
  std::map<int32_t, const Document*> by_index;
  Array entities;
  for (const auto& [at, holders] : holders_) {
    for (const auto& [node, holder] : holders.nodes)
      by_index[at.section().y * kSectionCells + CellOfNode(at.eighth(), node)] = &holder;
    std::ranges::copy(holders.objects, std::back_inserter(entities));
  }
  Document column{{"Components", others_}};
  ComponentsOf(column)->Append("WorldChunk", Document());
  ComponentsOf(column)->Append(
      "ChunkColumn", Document{{"Sections", std::move(sections)}, {"SectionYs", std::move(ys)}});
  *EnsureEntities(column) = std::move(entities);
  Document& block_entities = *EnsureBlockEntities(column);
  for (const auto& [index, holder] : by_index)
    block_entities.Append(std::to_string(index), *holder);
  return column;
}

absl::StatusOr<std::vector<Record>> BlockColumn::Pack() const {
  if (sections_.empty()) return std::vector<Record>();
  WK_ASSIGN_OR_RETURN(std::vector<Record> records, PackObject(ObjectKind::kColumn, ToDocument()));
  for (const auto& [y, slot] : sections_) {
    if (!slot.packed.empty()) records.push_back({{RecordKind::kSection, y}, slot.packed});
  }
  std::ranges::sort(records, {}, &Record::id);
  return records;
}

}  // namespace worldkeep::luanti
