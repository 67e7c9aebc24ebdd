// Reads all of a scope, an object at a time, and keeps count of what it could not read.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "worldkeep/cli/choose.h"

namespace worldkeep::cli {

// A count by name has no more entries than this.
inline constexpr size_t kMaxNames = 50'000;

class Sweep {
 public:
  // Takes a section's holder, whose palettes have their names and no cells.
  using NeedsCells = std::function<bool(const Document& section)>;
  // A failure counts the object as unread.
  using Visit = std::function<absl::Status(const StoredObject&, Document&)>;

  // The default scope is the default world, and with `players` all groups too. It is read at one
  // revision, unless it is a temporary world.
  static absl::StatusOr<Sweep> Open(const Arguments& arguments, bool players);

  // With no `needs_cells`, no cells, heights, tints or environments are unpacked.
  absl::Status Run(const char* label, const NeedsCells& needs_cells, const Visit& visit);

  // Hears of each object that Run could not read.
  std::function<void(const Address&)> on_unread = [](const Address&) {};
  void NoteUnread(const std::string& what);
  bool any_unread() const { return unread_count_ > 0; }
  // Adds `revision`, `unread`, and what was left out or not searched.
  void Finish(Outcome& outcome) const;

  const Reading& reading() const { return reading_; }
  const std::vector<ScopePart>& parts() const { return parts_; }

 private:
  explicit Sweep(Reading reading) : reading_(std::move(reading)) {}

  Reading reading_;
  std::vector<ScopePart> parts_;
  std::vector<std::string> remarks_;
  std::vector<std::string> unread_;  // the first
  uint64_t unread_count_ = 0;
};

// As Unpack, with zeros for the cells that are not needed. The result is only for reading.
absl::StatusOr<Content> UnpackWithout(const StoredObject& object,
                                      const Sweep::NeedsCells& needs_cells);

// The names in a section's palette of "Block" or "Fluid". Null if it has none, or it is kept as it
// came.
const Array* PaletteNames(const Document& section, const char* component);
// Fails if the column has blocks or fluids that are kept as they came, or keeps them elsewhere.
absl::Status CheckCellsReadable(Document& column);

// Fails if a group is named that is neither there nor the default.
absl::Status CheckGroup(const UniverseInfo& universe, const std::optional<std::string>& group);

}  // namespace worldkeep::cli
