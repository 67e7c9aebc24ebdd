// The player, entity, block entity or resource that a command gets or changes.
#pragma once

#include <optional>
#include <string>

#include "cli/commands/choose.h"

namespace worldkeep::cli {

enum class EditKind : uint8_t { kPlayer, kEntity, kBlockEntity, kResource };

// Which one is meant.
struct SubjectFlags : ReadFlags {
  EditKind kind = EditKind::kPlayer;
  std::string name;          // of a player or a resource
  std::optional<Uuid> uuid;  // of an entity
  BlockPos position;         // of a block entity
};

struct Subject {
  EditKind kind;
  Address address;
  Uuid entity{};
  BlockPos block{};

  // Whose name, UUID or position the flags give.
  static absl::StatusOr<Subject> Find(const ReadSession& session, const SubjectFlags& flags);

  // Its place in the document of its object. Null if it is not there.
  absl::StatusOr<Document*> In(Document& object) const;
  // As a reader has it. NOT_FOUND if it is not there.
  absl::StatusOr<Document> Load(RecordReader& reader) const;
  std::string ToString() const;
};

}  // namespace worldkeep::cli
