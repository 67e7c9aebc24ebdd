// What one backup is: a revision, and the roots of its trees.
#pragma once

#include <string>
#include <vector>

#include "backup/packs.h"
#include "records/published.h"
#include "records/record_reader.h"
#include "records/settings.h"

namespace worldkeep::backup {

// Of manifests, and of the repository's index.
inline constexpr int kFormat = 2;

struct Manifest {
  struct Tree {
    ObjectKind kind = ObjectKind::kColumn;
    std::string owner{};
    BlobId root{};
    bool has_gaps = false;  // damage may have hidden objects from it
    uint32_t world_id = 0;  // as it was in the universe; 0 for a group, and in format 1
  };

  // A restore point or a snapshot.
  struct Point {
    SnapshotInfo snapshot{};
    std::vector<WorldInfo> worlds{};
    std::vector<std::string> groups{};
    std::vector<Tree> trees{};
  };

  // Its time, and a hash of its text. Not a part of that text.
  std::string id{};
  WallTime time{};
  Revision revision{};
  // Of that revision. It tells the universe from a copy of its directory that has diverged.
  WallTime committed{};
  std::string only_world{};  // empty for a backup of everything
  // These three are in order, here and in a point: by name, and trees first by kind.
  std::vector<WorldInfo> worlds{};
  std::vector<std::string> groups{};
  std::vector<Tree> trees{};
  int64_t columns = 0;
  int64_t players = 0;
  int64_t resources = 0;
  int64_t left_out = 0;
  int64_t added_bytes = 0;
  std::vector<std::string> notes{};  // what it has as of an earlier revision
  // The order of a repository's backups, which no clock decides. Format 1 has 0.
  int64_t sequence = 0;
  bool scheduled = false;
  Settings settings{};  // in format 1, the epoch stands for the universe
  std::vector<PublishedComponent> definitions{};
  std::vector<Point> points{};  // oldest first

  // Puts its lists in that order.
  void Sort();
  // The same backup with that point in place of its own revision.
  Manifest At(const Point& point) const;
  // Null if there is none.
  const Tree* FindTree(ObjectKind kind, const std::string& owner) const;

  // Sets the id.
  std::string Seal();
  // UNIMPLEMENTED if it is from a later release.
  static absl::StatusOr<Manifest> Read(const std::string& id, std::string_view text);
};

absl::Status TooNewFormat(int format);

}  // namespace worldkeep::backup
