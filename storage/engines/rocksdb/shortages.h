// The real file system, which notes when it lacks descriptors or memory. RocksDB takes some files
// that it cannot open for missing or damaged, and passes others by; so what it has found meanwhile
// is not to be believed. Threads may share it.
#pragma once

#include <rocksdb/file_system.h>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace worldkeep {

class RocksDbShortages final : public rocksdb::FileSystemWrapper {
 public:
  RocksDbShortages() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}

  uint64_t count() const;
  // The last one, as UNAVAILABLE, if there have been more than `count`.
  absl::Status Since(uint64_t count) const;

  const char* Name() const override { return "worldkeep-shortages"; }
  rocksdb::IOStatus NewSequentialFile(const std::string& name, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                      rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus NewRandomAccessFile(const std::string& name,
                                        const rocksdb::FileOptions& options,
                                        std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                                        rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus GetChildren(const std::string& folder, const rocksdb::IOOptions& options,
                                std::vector<std::string>* names,
                                rocksdb::IODebugContext* debug) override;
  rocksdb::IOStatus GetFileSize(const std::string& name, const rocksdb::IOOptions& options,
                                uint64_t* size, rocksdb::IODebugContext* debug) override;

 private:
  rocksdb::IOStatus Watch(const std::string& name, absl::FunctionRef<rocksdb::IOStatus()> call);

  mutable std::mutex mutex_;  // guards the rest
  uint64_t count_ = 0;
  absl::Status last_;
};

}  // namespace worldkeep
