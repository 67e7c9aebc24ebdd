// An edit that only replaces sections which have records of their own, changes no block that
// has a block entity, and moves no height out of its section. Of the other records it changes only
// the surface.
#pragma once

#include <optional>
#include <set>

#include "records/record_store.h"

namespace worldkeep {

class SectionPatch {
 public:
  // Nothing for any other write. Both must outlive it.
  static std::optional<SectionPatch> Of(const StoredObject& stored, const Write& write);

  // A column of the new sections alone, for checking.
  Content& column() { return column_; }

  // The sections in which heights have moved.
  const std::set<int32_t>& shaded() const { return shaded_; }

  // All records of the stored column afterwards. Nothing if more has to change: a section has
  // become so small that it belongs in the layout, or the column too large.
  absl::StatusOr<std::optional<std::vector<Record>>> Apply();

 private:
  SectionPatch(const StoredObject& stored, const Write& write) : stored_(&stored), write_(&write) {}

  const StoredObject* stored_;
  const Write* write_;
  Content column_;
  std::set<int32_t> shaded_;
  Holder<ChunkStore> surface_;  // has only the column's BlockChunk
};

}  // namespace worldkeep
