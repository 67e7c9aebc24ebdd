// The number of the last write that was acknowledged, kept outside the log. A log that ends before
// it has been damaged, and not merely cut off by a power loss. Threads may share it.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <thread>

#include "util/files.h"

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
  // within a second. A failure only leaves the file behind, so none is reported.
  void Note(uint64_t write);

 private:
  LastAckFile(File file, uint64_t last, size_t slot);

  absl::Status Store(uint64_t write);
  void Sync();

  std::atomic<uint64_t> last_;
  std::mutex mutex_;  // guards the next three
  File file_;
  uint64_t synced_;
  size_t slot_;  // the one that is written; the other is synced, so that one survives a power loss
  std::jthread syncer_;
};

}  // namespace worldkeep
