// Reads all of a scope, an object at a time, and keeps count of what it could not read.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "chunks/unread.h"
#include "cli/commands/choose.h"
#include "cli/parser/command.h"
#include "compare/scope_walk.h"
#include "records/partial_unpack.h"

namespace worldkeep::cli {

// A count by name has no more entries than this.
inline constexpr size_t kMaxNames = 50'000;

// Gives a command the flags that Scan::Open reads, but for --player and --group.
Command AddScanFlags(Command command, ReadFlags& flags);

class Scan {
 public:
  // A failure counts the object as unread.
  using Visit = std::function<absl::Status(const StoredObject&, Document&)>;

  // The default scope is the default world, and with `players` all groups too. It is read at one
  // revision, unless it is a temporary world.
  static absl::StatusOr<Scan> Open(const ReadFlags& flags, bool players);

  // With no `needs_cells`, no cells, heights, tints or environments are unpacked. A part of a
  // column that cannot be read counts as unread if it may hold any of `sought`.
  absl::Status Run(const char* label, Contents sought, const NeedsCells& needs_cells,
                   const Visit& visit);

  // Hears of each object that Run could not read.
  std::function<void(const Address&)> on_unread = [](const Address&) {};
  void NoteUnread(const std::string& what);
  bool any_unread() const { return unread_count_ > 0; }
  // Adds `revision`, `unread`, and what was left out or not searched.
  void Finish(CommandResult& result) const;

  const ReadSession& session() const { return session_; }
  const std::vector<ScopePart>& parts() const { return parts_; }

 private:
  explicit Scan(ReadSession session) : session_(std::move(session)) {}

  ReadSession session_;
  std::vector<ScopePart> parts_;
  std::vector<std::string> notes_;
  std::vector<std::string> unread_;  // the first
  uint64_t unread_count_ = 0;
};

}  // namespace worldkeep::cli
