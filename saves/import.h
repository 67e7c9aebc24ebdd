// Brings a save into a universe. docs/hytale.md has the rules, which hold for every game.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "records/record_store.h"
#include "saves/save.h"

namespace worldkeep::saves {

struct ImportOptions {
  std::optional<std::string> world{};  // the only world of the save to take
  std::optional<std::string> as{};     // the name to give that world, or the save's first
  std::optional<std::string> group{};  // if none, that of the world's last import, or the default
  // The game is where the world is played: what is gone there is deleted, and what has changed
  // there replaces an edit.
  bool mirror = false;
  // The save wins over every edit, also if it is older, or looks wiped.
  bool overwrite = false;
  // Takes only the worlds that were imported before, under the names that they have.
  bool known_only = false;
  std::set<Address> written{};  // what worldkeep has just written into the save, or removed there
  bool dry_run = false;
  std::optional<WallTime> dated{};  // if none, that of the save's newest file
  std::string author{};
  std::function<void(uint64_t done, uint64_t total)> progress{};
};

struct Tally {
  uint64_t written = 0;
  uint64_t unchanged = 0;
  uint64_t deleted = 0;
  uint64_t edits_kept = 0;    // changed in worldkeep, and not in the save
  uint64_t not_mirrored = 0;  // gone from the save, and kept for want of `mirror`
};

struct ImportReport {
  std::vector<std::string> worlds;
  std::vector<std::string> deleted_worlds;
  std::string group;
  Tally columns;
  Tally players;
  Tally resources;
  uint64_t kept_payloads = 0;  // components of the save's columns that cannot be read
  std::vector<std::string> notes;
  std::vector<std::string> left_out;  // each with its place and cause
  // The regions of each world that stay as they were stored, since they look wiped or old.
  std::set<std::pair<std::string, RegionPos>> disbelieved;
  Revision revision;
  std::string restore_point;  // its snapshot; empty if nothing changed
};

// How the refusal of a save that is older than the last import begins.
inline constexpr std::string_view kOlderSave = "the save is older than the last import";

// What the save clashes with is refused before anything is written. After a later failure the
// worlds stay marked incomplete, and running it again finishes them.
absl::StatusOr<ImportReport> Import(const Save& save, RecordStore& store,
                                    const ImportOptions& options);

}  // namespace worldkeep::saves
