#include "luanti/bridge/played_map.h"

#include <algorithm>

#include "records/record_documents.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

constexpr size_t kCacheBytes = size_t{128} << 20;

// The records that differ, so that a change to a tall column costs what one to any does.
RecordPatch PatchBetween(const std::vector<Record>& before, size_t entities_before,
                         const std::vector<Record>& after) {
  RecordPatch patch;
  const auto has = [](const std::vector<Record>& records, const Record& record, bool same) {
    const auto found = std::ranges::lower_bound(records, record.id, {}, &Record::id);
    return found != records.end() && found->id == record.id && (!same || *found == record);
  };
  for (const Record& record : before) {
    if (record.of_entities() && !has(after, record, true))
      patch.replaces_entities = entities_before;
    if (!record.of_entities() && !has(after, record, false)) patch.remove.push_back(record.id);
  }
  for (const Record& record : after) {
    if (record.of_entities() && !has(before, record, true))
      patch.replaces_entities = entities_before;
  }
  for (const Record& record : after) {
    if (record.of_entities() ? patch.replaces_entities.has_value() : !has(before, record, true))
      patch.put.push_back(record);
  }
  return patch;
}

// Nothing if the column stays as it is.
std::optional<Write> WriteOf(const StoredObject& stored, size_t entities,
                             const std::vector<Record>& records) {
  if (records == stored.records) return std::nullopt;
  // Nothing tells what was built from what was generated, so no prune takes it for untouched.
  Write write{.address = stored.address,
              .read = stored.revision,
              .records = {},
              .edited = !records.empty()};
  if (stored.records.empty()) {
    write.read = Revision();
    write.records = records;
  } else if (!records.empty()) {
    write.patch = PatchBetween(stored.records, entities, records);
  }
  return write;
}

}  // namespace

absl::StatusOr<PlayedMap::Column> PlayedMap::Open(StoredObject stored) {
  const ColumnPos position = stored.address.column;
  if (!absl::IsNotFound(stored.status)) WK_RETURN_IF_ERROR(stored.status);
  absl::StatusOr<BlockColumn> blocks =
      stored.records.empty() ? BlockColumn(position) : BlockColumn::Of(position, stored.records);
  WK_RETURN_IF_ERROR(At(stored.address.ToString(), blocks.status()));
  size_t bytes = 2 * sizeof(Column);
  for (const Record& record : stored.records) {
    bytes += 2 * record.payload.size();
    if (record.id.kind != RecordKind::kSection) bytes += UnpackedBytesOf({record});
  }
  return Column{std::move(stored), *std::move(blocks), {}, bytes};
}

absl::StatusOr<std::vector<StoredObject>> PlayedMap::Load(
    const std::vector<Address>& addresses) const {
  std::vector<StoredObject> columns;
  WK_RETURN_IF_ERROR(uplink_.Persist([&] {
    columns.clear();
    const auto take = [&columns](StoredObject column) {
      return IsTransient(column.status) ? column.status
                                        : (columns.push_back(std::move(column)), absl::OkStatus());
    };
    return uplink_.store.Load(addresses, uplink_.stop, take).status();
  }));
  if (columns.size() != addresses.size())
    return absl::InternalError("a load did not answer for each column");
  return columns;
}

void PlayedMap::LoadAround(ColumnPos position) {
  constexpr int kSide = 4;
  constexpr size_t kEnough = kCacheBytes / 16;
  std::vector<Address> addresses = {Address::Column(uplink_.world, position)};
  for (int i = 0; i < kSide * kSide; ++i) {
    const ColumnPos other{(position.x & -kSide) + i % kSide, (position.z & -kSide) + i / kSide};
    if (other != position && !by_position_.contains(other))
      addresses.push_back(Address::Column(uplink_.world, other));
  }
  size_t bytes = 0;
  const auto take = [&](StoredObject stored) {
    if (absl::StatusOr<Column> column = Open(std::move(stored)); column.ok())
      bytes += Keep(*std::move(column)).bytes;
    return bytes < kEnough ? absl::OkStatus() : absl::CancelledError();
  };
  uplink_.store.Load(addresses, uplink_.stop, take).IgnoreError();
}

void PlayedMap::Drop(Columns::iterator column) {
  bytes_ -= column->bytes;
  by_position_.erase(column->stored.address.column);
  columns_.erase(column);
}

void PlayedMap::Trim() {
  while (bytes_ > kCacheBytes && columns_.size() > 1) Drop(std::prev(columns_.end()));
}

PlayedMap::Column& PlayedMap::Keep(Column column) {
  const ColumnPos position = column.stored.address.column;
  if (by_position_.contains(position)) Drop(by_position_.at(position));
  bytes_ += column.bytes;
  by_position_[position] = columns_.insert(columns_.begin(), std::move(column));
  Trim();
  return columns_.front();
}

void PlayedMap::KeepRendered(Column& column, int32_t y, SectionBlocks blocks) {
  size_t bytes = sizeof(SectionBlocks);
  for (const std::optional<std::string>& block : blocks) bytes += block ? block->capacity() : 0;
  column.bytes += bytes;
  bytes_ += bytes;
  column.rendered[y] = std::move(blocks);
  Trim();
}

absl::StatusOr<PlayedMap::Column*> PlayedMap::Find(ColumnPos position) {
  if (!by_position_.contains(position)) LoadAround(position);
  if (const auto found = by_position_.find(position); found != by_position_.end()) {
    columns_.splice(columns_.begin(), columns_, found->second);
    return &*found->second;
  }
  WK_ASSIGN_OR_RETURN(std::vector<StoredObject> loaded,
                      Load({Address::Column(uplink_.world, position)}));
  WK_ASSIGN_OR_RETURN(Column column, Open(std::move(loaded.front())));
  return &Keep(std::move(column));
}

absl::StatusOr<std::optional<std::string>> PlayedMap::Read(MapPos position) {
  WK_RETURN_IF_ERROR(claim_.Check());
  const auto [at, y] = position.section();
  WK_ASSIGN_OR_RETURN(Column * column, Find(at));
  if (!column->blocks.HasSection(y)) return std::nullopt;
  while (rendering_ && rendering_->position == position.section()) WorkAhead(false);
  if (!column->rendered.contains(y)) {
    absl::StatusOr<SectionBlocks> blocks = column->blocks.Read(y, Effort::kQuick);
    WK_RETURN_IF_ERROR(At(column->stored.address.ToString(), blocks.status()));
    KeepRendered(*column, y, *std::move(blocks));
  }
  if (column->asked_for.insert(y).second) ExpectNeighbours({at, y});
  return column->rendered.at(y)[position.eighth()];
}

PlayedMap::Column* PlayedMap::Unrendered(SectionPos position) {
  const auto found = by_position_.find(position.column);
  if (found == by_position_.end()) return nullptr;
  Column& column = *found->second;
  return column.blocks.HasSection(position.y) && !column.rendered.contains(position.y) ? &column
                                                                                       : nullptr;
}

void PlayedMap::ExpectNeighbours(SectionPos position) {
  constexpr size_t kMostExpected = 1024;
  const auto [x, z] = position.column;
  const int32_t y = position.y;
  while (expected_.size() > kMostExpected) expected_.pop_front();
  for (const SectionPos next :
       {SectionPos{{x, z}, y + 1}, SectionPos{{x, z + 1}, y}, SectionPos{{x - 1, z}, y},
        SectionPos{{x, z}, y - 1}, SectionPos{{x, z - 1}, y}}) {
    if (Unrendered(next) != nullptr) expected_.push_back(next);
  }
  expected_.push_front({{x + 1, z}, y});  // the game's loops go along x
}

// It gives up a section that fails, which a Read of it then reports.
bool PlayedMap::WorkAhead(bool at_leisure) {
  if (!rendering_) {
    while (!expected_.empty() && Unrendered(expected_.front()) == nullptr) expected_.pop_front();
    if (expected_.empty() || !at_leisure) return false;
    const SectionPos position = expected_.front();
    expected_.pop_front();
    absl::StatusOr<Section> section = Unrendered(position)->blocks.Open(position.y);
    if (section.ok()) rendering_ = {position, *std::move(section)};
    return true;
  }
  auto& [position, section, blocks, done] = *rendering_;
  if (Column* column = Unrendered(position)) {
    auto block = column->blocks.Render(section, MapPos::In(position, done), Effort::kQuick);
    if (block.ok()) {
      blocks[done++] = *std::move(block);
      if (done < kEighths) return true;
      KeepRendered(*column, position.y, std::move(blocks));
    }
  }
  rendering_.reset();
  return true;
}

absl::Status PlayedMap::List(absl::FunctionRef<absl::Status(MapPos)> visit) {
  constexpr size_t kAtOnce = 64;
  WK_RETURN_IF_ERROR(claim_.Check());
  ListRequest request{ObjectKind::kColumn, uplink_.world};
  do {
    absl::StatusOr<Listing> page;
    WK_RETURN_IF_ERROR(
        uplink_.Persist([&] { return (page = uplink_.store.List(request)).status(); }));
    if (!page->gaps.empty()) return DataLoss("{}", page->gaps.front());
    std::vector<Address> addresses;
    for (const ListedObject& listed : page->objects) {
      addresses.push_back(listed.address);
      if (addresses.size() < kAtOnce && &listed != &page->objects.back()) continue;
      WK_ASSIGN_OR_RETURN(std::vector<StoredObject> loaded, Load(std::exchange(addresses, {})));
      for (StoredObject& stored : loaded) {
        WK_ASSIGN_OR_RETURN(const Column column, Open(std::move(stored)));
        WK_ASSIGN_OR_RETURN(const std::vector<MapPos> blocks, column.blocks.List());
        for (const MapPos block : blocks) WK_RETURN_IF_ERROR(visit(block));
      }
    }
    request.page = page->next_page;
  } while (!request.page.empty());
  return absl::OkStatus();
}

absl::Status PlayedMap::Commit(const Blocks& blocks) {
  WK_RETURN_IF_ERROR(claim_.Check());
  rendering_.reset();
  std::map<ColumnPos, Blocks> by_column;
  for (const auto& block : blocks) by_column[block.first.section().column].insert(block);
  std::vector<Write> writes;
  std::vector<StoredObject> results;  // one for each write
  CommitSize size;
  const auto flush = [&]() -> absl::Status {
    if (writes.empty()) return absl::OkStatus();
    size = {};
    WK_ASSIGN_OR_RETURN(const Revision revision, claim_.Commit(std::exchange(writes, {})));
    for (StoredObject& stored : std::exchange(results, {})) {
      stored.revision = revision;
      WK_ASSIGN_OR_RETURN(Column column, Open(std::move(stored)));
      Keep(std::move(column));
    }
    return absl::OkStatus();
  };
  for (const auto& [position, changes] : by_column) {
    WK_ASSIGN_OR_RETURN(const Column* column, Find(position));
    const Address address = column->stored.address;
    BlockColumn changed = column->blocks;
    std::vector<std::string> faults;
    WK_RETURN_IF_ERROR(At(address.ToString(), changed.Write(changes, faults)));
    for (const std::string& fault : faults)
      uplink_.log({{"event", "block_not_understood"}, {"message", Printable(fault)}});
    absl::StatusOr<std::vector<Record>> records = changed.Pack();
    WK_RETURN_IF_ERROR(At(address.ToString(), records.status()));
    std::optional<Write> write = WriteOf(column->stored, column->blocks.entity_count(), *records);
    if (!write) continue;
    CommitSize with = size;
    with.Add(*write);
    if (!with.Check().ok()) WK_RETURN_IF_ERROR(flush());
    size.Add(*write);
    writes.push_back(*std::move(write));
    results.push_back({address, {}, {}, *std::move(records)});
  }
  return flush();
}

}  // namespace worldkeep::luanti
