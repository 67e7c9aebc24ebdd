// A folder of backups. Every file but the index is written once, under a name that has its hash,
// and after all that it needs. The index only serves to tell that a file is missing.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "backup/manifest.h"
#include "util/files.h"

namespace worldkeep::backup {

class Repository {
 public:
  enum class Access : uint8_t {
    kRead,    // nothing is removed meanwhile
    kWrite,   // one program at a time
    kCreate,  // also makes a missing or empty folder a repository
  };

  static absl::StatusOr<std::unique_ptr<Repository>> Open(const std::filesystem::path& path,
                                                          Access access);
  ~Repository();

  static bool IsOne(const std::filesystem::path& path);
  // What Settings remembers a repository by.
  static uint64_t PlaceOf(const std::filesystem::path& path);

  // Those whose manifests are whole, oldest first.
  const std::vector<Manifest>& backups() const { return backups_; }
  // Those of them that may stand in for a universe: its own; or else, if all are of one other,
  // those that would replace no world of its own with a different one.
  absl::StatusOr<std::vector<Manifest>> BackupsFor(uint64_t id, const UniverseInfo& universe) const;
  // Each names a file that is missing, or a manifest or the index that is damaged.
  const std::vector<std::string>& faults() const { return faults_; }
  const std::vector<std::string>& damaged_manifests() const { return damaged_manifests_; }

  // Reads the index of every pack, the first time.
  absl::StatusOr<Packs*> OpenPacks();

  // Its packs must have been flushed.
  absl::Status Add(Manifest& manifest);
  // Of the manifests with these ids, and the packs with these names. It also forgets missing files.
  absl::Status Remove(const std::set<std::string>& ids, const std::set<std::string>& packs);

 private:
  explicit Repository(std::filesystem::path path) : path_(std::move(path)) {}

  absl::Status Prepare(bool create);
  absl::Status ReadIndex();
  absl::Status Survey();
  absl::StatusOr<std::set<std::string>> Files() const;
  absl::Status WriteIndex(const std::set<std::string>& files) const;

  std::filesystem::path path_;
  std::optional<File> lock_;
  std::optional<File> packs_folder_;  // readers lock it shared, and a removal exclusively
  std::set<std::string> listed_;
  std::vector<Manifest> backups_;
  std::vector<std::string> faults_;
  std::vector<std::string> damaged_manifests_;
  std::optional<Packs> packs_;
};

}  // namespace worldkeep::backup
