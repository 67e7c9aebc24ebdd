// Writes a part of a universe into the save of a server that is stopped. docs/stock-server.md has
// the rules.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "records/history_calls.h"
#include "saves/save.h"

namespace worldkeep::saves {

struct PatchOptions {
  Scope scope;  // with nothing named: the worlds that came from this save, and their players
  std::optional<std::string> as{};       // the world's name in the save
  std::optional<std::string> keep_in{};  // default: a new folder beside the universe
  bool dry_run = false;
  bool only_edits = false;      // what has changed in worldkeep since its import
  bool server_stopped = false;  // the caller's word, where the system cannot tell
  // For a dry run: `now` has not caught up with the save, and is to be taken as if it had. `then`
  // is the present too, unless it is `of_past`.
  bool behind = false;
  bool of_past = false;
  // What the import refused to take in, since it looks wiped or old: all of the save, or regions.
  // It is replaced all the same, unless only edits are written.
  bool save_is_older = false;
  std::set<std::pair<std::string, RegionPos>> disbelieved{};
  bool has_restore_point = false;  // one has the save as it is
};

struct PatchReport {
  uint64_t columns = 0;  // written
  uint64_t removed = 0;
  uint64_t unchanged = 0;
  uint64_t players = 0;
  uint64_t resources = 0;
  std::vector<std::string> files{};
  std::string kept_in{};  // empty if no old file was kept
  std::vector<std::string> notes{};
  std::vector<std::string> left_out{};
  ItemChanges items{};
  std::set<Address> written{};  // as `now` has them, of the worlds that came from this save
};

// Fails if a server has the save open, or if that cannot be told. Here and below it is a folder.
absl::Status CheckStopped(const Save& save, bool server_stopped);

// `now` is the save as it was last imported. It tells which entities have crossed the area's border
// since `then`, and what the game has written since, which is left alone.
absl::StatusOr<PatchReport> Patch(RecordReader& then, RecordReader& now, const Save& save,
                                  const PatchOptions& options);

}  // namespace worldkeep::saves
