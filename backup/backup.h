// Making, checking and thinning backups. docs/backups.md is the guide.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "backup/manifest.h"
#include "records/record_store.h"
#include "records/retention.h"

namespace worldkeep::backup {

using Progress = std::function<void(uint64_t done, uint64_t total)>;

struct CreateOptions {
  std::string world{};  // empty: everything
  When when{};
  // Reads all that it would share with earlier backups, and writes anew what is damaged there.
  bool thorough = false;
  bool dense = false;  // the packing of the records that it adds
  Progress progress{};
  std::stop_token stop{};
  bool scheduled = false;
};

struct CreateReport {
  Manifest manifest;
  std::vector<std::string> notes{};
  std::vector<std::string> left_out{};
};

absl::StatusOr<CreateReport> Create(RecordStore& store, const std::filesystem::path& path,
                                    const CreateOptions& options);

struct VerifyReport {
  struct Backup {
    std::string id;
    uint64_t losses = 0;
    std::vector<std::string> lost{};  // the first of those, each with its cause
  };

  uint64_t files = 0;
  std::vector<std::string> faults{};  // of files
  std::vector<Backup> backups{};
};

// Reads every file, and unpacks every record that a backup needs.
absl::StatusOr<VerifyReport> Verify(const std::filesystem::path& path, const Progress& progress);

struct PruneReport {
  std::vector<std::string> kept{};  // these two are ids
  std::vector<std::string> removed{};
  uint64_t freed_bytes = 0;
  std::vector<std::string> notes{};
};

// Each universe, each copy of it and each world that is backed up alone has a series of its own.
// With `schedule`, only the scheduled backups of that universe are thinned.
absl::StatusOr<PruneReport> Prune(const std::filesystem::path& path, const Retention& retention,
                                  bool dry_run, std::optional<uint64_t> schedule = {});
// Removes that one backup.
absl::StatusOr<PruneReport> Delete(const std::filesystem::path& path, const std::string& id,
                                   bool dry_run);

}  // namespace worldkeep::backup
