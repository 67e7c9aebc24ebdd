// The player, entity, block entity or resource that a command gets or changes.
#pragma once

#include <optional>
#include <string>

#include "cli/commands/choose.h"

namespace worldkeep::cli {

struct Subject {
  EditKind kind;
  Address address;
  Uuid entity{};
  BlockPos block{};

  // Whose name, UUID or position the arguments give.
  static absl::StatusOr<Subject> Find(const ReadSession& session, const Arguments& arguments);

  // Its place in the document of its object. Null if it is not there.
  absl::StatusOr<Document*> In(Document& object) const;
  // As a reader has it. NOT_FOUND if it is not there.
  absl::StatusOr<Document> Load(RecordReader& reader) const;
  std::string ToString() const;
};

}  // namespace worldkeep::cli
