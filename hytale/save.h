// A Hytale save on disk, found and surveyed but not yet read.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hytale/files/save_files.h"
#include "hytale/region_file.h"

namespace worldkeep::hytale {

// What lies in a world's folder, or in the universe's outside its worlds.
struct SaveFolder {
  std::map<std::string, SaveFile> files;  // by their path within the folder
  // What could not be looked at, and why. While there is any, nothing here counts as deleted.
  std::vector<std::string> unreadable;
};

struct SaveWorld {
  std::string name;
  std::string path;  // in the tree
  // A hash of the UUID and seed in its config, or of its place if it has no UUID. The UUID alone
  // would not do: many templates were copied from one.
  uint64_t identity = 0;
  bool has_uuid = false;
  SaveFolder folder;
  std::map<RegionPos, std::string> regions;  // with their paths in the tree
  // Not OK if its columns are in a store that we cannot read.
  absl::Status readable;
  // The game would not open `chunks/`, which is then not among `regions`.
  bool stores_nothing = false;
  bool has_stale_rocksdb = false;
};

// How Find's message begins when there is no world.
inline constexpr std::string_view kNoWorldFound = "no Hytale world found";

struct Save {
  // Takes a server folder, a universe, one world, a template, or an archive of any of these. Of a
  // server folder it reads only the universe. Fails if it finds no save, or several, or if a
  // world's settings are in UTF-16.
  static absl::StatusOr<Save> Find(const std::filesystem::path& path);
  // The same, but it also takes a universe that has no world.
  static absl::StatusOr<Save> FindToFill(const std::filesystem::path& path);

  // The archives in a folder that is no save and in its `archive/`, as the game keeps its backups.
  static std::vector<std::filesystem::path> ArchivesIn(const std::filesystem::path& folder);

  // That of its newest file.
  WallTime Modified() const;

  std::unique_ptr<FileTree> tree;
  std::string path;                    // in the tree
  std::filesystem::path place;         // of the universe or the lone world, with links resolved
  std::vector<SaveWorld> worlds;       // "default" comes first
  std::optional<SaveFolder> universe;  // none for a world on its own
  // Its server plays from worldkeep, so the players that it lacks are not gone.
  bool has_plugin = false;
};

}  // namespace worldkeep::hytale
