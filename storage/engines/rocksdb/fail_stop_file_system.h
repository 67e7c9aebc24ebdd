// The file system of one open RocksDB. Threads may share it.
//
// RocksDB's handling of a failed write aborts in some builds, and in others may not go on. So it
// never hears of one: the first stops this file system, and from then on every change seems to
// succeed and does nothing. The folder is then as after a kill, and another database can open it
// while snapshots go on reading this one.
#pragma once

#include <rocksdb/file_system.h>

#include "absl/functional/function_ref.h"
#include "util/mutex.h"

namespace worldkeep {

class FailStopFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  // No more of a manifest is read than `manifest_bytes`.
  FailStopFileSystem(const std::shared_ptr<rocksdb::FileSystem>& files, uint64_t manifest_bytes)
      : FileSystemWrapper(files), manifest_bytes_(manifest_bytes) {}

  // Why it has stopped; OK while it has not.
  rocksdb::IOStatus failure() const;
  // Returns once no change is under way.
  void Stop();
  // Makes the change unless it has stopped. Always OK.
  rocksdb::IOStatus Apply(absl::FunctionRef<rocksdb::IOStatus()> change);

  const char* Name() const override { return "worldkeep"; }
  rocksdb::IOStatus LockFile(const std::string& name, const rocksdb::IOOptions& options,
                             rocksdb::FileLock** lock, rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus NewSequentialFile(const std::string& name, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus NewDirectory(const std::string& name, const rocksdb::IOOptions& options,
                                 std::unique_ptr<rocksdb::FSDirectory>* folder,
                                 rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus RenameFile(const std::string& from, const std::string& to,
                               const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus DeleteFile(const std::string& name, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* debug) override;

 private:
  const uint64_t manifest_bytes_;
  mutable Mutex mutex_;
  rocksdb::IOStatus failure_ ABSL_GUARDED_BY(mutex_);
  int changes_under_way_ ABSL_GUARDED_BY(mutex_) = 0;
  CondVar idle_;
};

}  // namespace worldkeep
