// An edit that only replaces sections which have records of their own, and no block that the
// column's heights or block entities depend on. It changes no other record.
#pragma once

#include <optional>

#include "worldkeep/chunks/internal/record_store.h"

namespace worldkeep {

class SectionPatch {
 public:
  // Nothing for any other write. Both must outlive it.
  static std::optional<SectionPatch> Of(const StoredObject& stored, const Write& write);

  // A column of the new sections alone, for checking.
  Content& column() { return column_; }

  // All records of the stored column afterwards. Nothing if more has to change: a section has
  // become so small that it belongs in the layout, or the column too large.
  absl::StatusOr<std::optional<std::vector<Record>>> Apply();

 private:
  SectionPatch(const StoredObject& stored, const Write& write) : stored_(&stored), write_(&write) {}

  const StoredObject* stored_;
  const Write* write_;
  Content column_;
};

}  // namespace worldkeep
