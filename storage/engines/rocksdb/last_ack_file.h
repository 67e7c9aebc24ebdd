// The number of the last write that was acknowledged, kept outside the log. A log that ends before
// it has been damaged, and not merely cut off by a power loss. Threads may share it.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <thread>

#include "util/files.h"
#include "util/mutex.h"

namespace worldkeep {

class LastAckFile {
 public:
  static constexpr const char* kName = "ACKNOWLEDGED";

  static absl::Status Create(const std::filesystem::path& folder);
  // DATA_LOSS if it is missing or damaged.
  static absl::StatusOr<uint64_t> Read(const std::filesystem::path& folder);
  static absl::StatusOr<std::unique_ptr<LastAckFile>> Open(const std::filesystem::path& folder);
  ~LastAckFile();

  // For a write that is durable. It is in the file at once unless a sync is under way, and synced
  // within a second. After a failure the file only lags behind, so none is reported.
  void Note(uint64_t write);

 private:
  LastAckFile(File file, uint64_t last, size_t slot);

  absl::Status Store(uint64_t write) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Sync();

  std::atomic<uint64_t> last_;
  Mutex mutex_;
  File file_ ABSL_GUARDED_BY(mutex_);
  uint64_t synced_ ABSL_GUARDED_BY(mutex_);
  // The one that is written. The other is synced, so that one survives a power loss.
  size_t slot_ ABSL_GUARDED_BY(mutex_);
  std::jthread syncer_;
};

}  // namespace worldkeep
