// The map blocks of a world that is claimed, with a cache of its columns, which nobody else can
// change. For one thread at a time.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <set>

#include "luanti/block_column.h"
#include "luanti/bridge/world_claim.h"

namespace worldkeep::luanti {

class PlayedMap {
 public:
  // Both must outlive it.
  PlayedMap(const Uplink& uplink, WorldClaim& claim) : uplink_(uplink), claim_(claim) {}

  // As in GameMap. A commit is atomic unless it passes the limits of one of the service's.
  absl::StatusOr<std::optional<std::string>> Read(MapPos position);
  absl::Status List(absl::FunctionRef<absl::Status(MapPos)> visit);
  absl::Status Commit(const Blocks& blocks);

  // A game asks for one map block at a time, and then mostly for those beside it. This does one
  // short step of rendering them, and never waits. Returns whether it did. The longest step, that
  // of opening a section, is taken only `at_leisure`.
  bool WorkAhead(bool at_leisure);

 private:
  struct Column {
    StoredObject stored;
    BlockColumn blocks;
    std::map<int32_t, SectionBlocks> rendered{};
    size_t bytes = 0;
    std::set<int32_t> asked_for{};
  };
  using Columns = std::list<Column>;
  struct Rendering {
    SectionPos position;
    Section section;
    SectionBlocks blocks{};
    int done = 0;
  };

  static absl::StatusOr<Column> Open(StoredObject stored);
  absl::StatusOr<std::vector<StoredObject>> Load(const std::vector<Address>& addresses) const;
  // Tries to cache it and those around it. What fails here is left for Find to report.
  void LoadAround(ColumnPos position);
  // It is valid until the next call that changes the cache.
  absl::StatusOr<Column*> Find(ColumnPos position);
  Column& Keep(Column column);
  void KeepRendered(Column& column, int32_t y, SectionBlocks blocks);
  void Drop(Columns::iterator column);
  // Spares the column that was used last.
  void Trim();
  // Null unless the cache has the section, and has yet to render it.
  Column* Unrendered(SectionPos position);
  void ExpectNeighbours(SectionPos position);

  const Uplink& uplink_;
  WorldClaim& claim_;
  Columns columns_;  // that which was used last comes first
  std::map<ColumnPos, Columns::iterator> by_position_;
  size_t bytes_ = 0;
  std::deque<SectionPos> expected_;
  std::optional<Rendering> rendering_;  // a commit ends it
};

}  // namespace worldkeep::luanti
