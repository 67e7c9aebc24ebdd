// What storage still has of a damaged object, and what rebuilding a damaged database has cost.
#pragma once

#include <string>
#include <vector>

#include "records/record_reader.h"

namespace worldkeep {

struct RecoverableRecords {
  Revision revision{};  // of its last change; zero if its head is lost, and the layout with it
  std::vector<Record> records{};  // those that can be read
  std::vector<RecordId> lost{};

  // The latest state that history has whole, and when that state ended.
  std::vector<Record> earlier{};
  WallTime earlier_until{};
};

struct RebuildReport {
  std::vector<std::string> kept{};  // the damaged files, within the data directory
  bool lost_history = false;
};

}  // namespace worldkeep
