#include "storage/streams/ticking_cells.h"

#include "chunks/unread.h"
#include "records/packing.h"
#include "records/record_documents.h"
#include "util/errors.h"
#include "worldkeep/codecs/capnp.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxCells = size_t{1} << 20;  // of one column

absl::Status AddCells(const Record& record, std::vector<int32_t>& cells) {
  WK_ASSIGN_OR_RETURN(const Document document, FromCapnp(record.payload, VoxelPacker()));
  const auto* bits = document.Get<Bytes>("Ticking");
  if (bits == nullptr) return Invalid("has no bits");
  WK_ASSIGN_OR_RETURN(const TickingSet set, TickingSet::FromBytes(*bits));
  for (const int cell : set.Cells()) cells.push_back(record.id.section * kSectionCells + cell);
  return absl::OkStatus();
}

absl::Status AddDetails(const StoredObject& object, TickingColumn& column) {
  WK_ASSIGN_OR_RETURN(const Holder<ChunkStore> holder, object.ToColumn(Schema::Default()));
  std::map<int32_t, const Holder<ChunkStore>*> block_entities;
  if (const auto* all = holder.Get<BlockComponentChunk>()) {
    for (const BlockEntity& each : all->block_entities)
      block_entities.emplace(each.index, &each.holder);
  }
  const auto* sections = holder.Get<ChunkColumn>();
  for (const int32_t index : column.started) {
    const int32_t y = YFromBlockInColumn(index) >> 5;
    const int cell = index & (kSectionCells - 1);
    const Holder<ChunkStore>* section =
        sections != nullptr && sections->sections.contains(y) ? &sections->sections.at(y) : nullptr;
    const BlockSection* blocks = section == nullptr ? nullptr : section->Get<BlockSection>();
    if (blocks == nullptr)
      return FailedPrecondition("{}: section {} cannot be read", object.address.ToString(), y);
    TickingDetails& details =
        column.details.emplace_back(TickingDetails{blocks->blocks.Get(cell), {}});
    if (const auto* fluids = section->Get<FluidSection>())
      details.fluid = {fluids->fluids.Get(cell), fluids->levels.Get(cell)};
    if (block_entities.contains(index)) details.block_entity = block_entities.at(index)->Encode();
  }
  return absl::OkStatus();
}

absl::Status Read(const UniverseState& state, const Address& address, bool details,
                  TickingColumn& column) {
  const auto ticking = [](RecordId id, uint64_t) { return id.kind == RecordKind::kTicking; };
  // What an import has not reached does not tick yet, and is sent when it does.
  const StoredObject object = state.Read(address, ticking, UniverseState::NotYet::kAbsent);
  if (absl::IsNotFound(object.status)) return absl::OkStatus();
  WK_RETURN_IF_ERROR(object.status);
  if (object.readability == Readability::kPartial) {
    const StoredObject whole = state.Read(address);
    WK_RETURN_IF_ERROR(whole.status);
    const auto unread = UnreadPartsOf(whole.records, kBlocks);
    WK_RETURN_IF_ERROR(
        At(address.ToString(), unread.ok() ? RefuseUnread(*unread) : unread.status()));
  }
  for (const Record& record : object.records) {
    const absl::Status status = AddCells(record, column.started);
    if (column.started.size() > kMaxCells)
      return FailedPrecondition("{}: more cells tick than the stream's limit of {}",
                                address.ToString(), kMaxCells);
    if (!status.ok())
      return DataLoss("{}: {}: {}", address.ToString(), record.id.ToString(), MessageOf(status));
  }
  return details && !column.started.empty() ? AddDetails(state.Read(address), column)
                                            : absl::OkStatus();
}

}  // namespace

TickingColumn ReadTickingCells(const UniverseState& state, const Address& column, bool details) {
  TickingColumn cells{column.column, true};
  const absl::Status status = Read(state, column, details, cells);
  if (status.ok()) return cells;
  return {.position = column.column, .whole = true, .status = status};
}

}  // namespace worldkeep
