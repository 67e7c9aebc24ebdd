// The real file system, which notes when it lacks descriptors or memory. RocksDB takes some files
// that it cannot open for missing or damaged, and skips others, so what it finds during a shortage
// cannot be trusted. Threads may share it.
#pragma once

#include <rocksdb/file_system.h>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "util/mutex.h"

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
                                      rocksdb::IODebugContext* debug) override {
    return Watch(name, [&] { return target()->NewSequentialFile(name, options, file, debug); });
  }
  rocksdb::IOStatus NewRandomAccessFile(const std::string& name,
                                        const rocksdb::FileOptions& options,
                                        std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                                        rocksdb::IODebugContext* debug) override {
    return Watch(name, [&] { return target()->NewRandomAccessFile(name, options, file, debug); });
  }
  rocksdb::IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                    rocksdb::IODebugContext* debug) override {
    return Watch(name, [&] { return target()->NewWritableFile(name, options, file, debug); });
  }
  rocksdb::IOStatus GetChildren(const std::string& folder, const rocksdb::IOOptions& options,
                                std::vector<std::string>* names,
                                rocksdb::IODebugContext* debug) override {
    return Watch(folder, [&] { return target()->GetChildren(folder, options, names, debug); });
  }
  rocksdb::IOStatus GetFileSize(const std::string& name, const rocksdb::IOOptions& options,
                                uint64_t* size, rocksdb::IODebugContext* debug) override {
    return Watch(name, [&] { return target()->GetFileSize(name, options, size, debug); });
  }

 private:
  rocksdb::IOStatus Watch(const std::string& name, absl::FunctionRef<rocksdb::IOStatus()> call);

  mutable Mutex mutex_;
  uint64_t count_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status last_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
