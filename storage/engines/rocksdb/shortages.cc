#include "storage/engines/rocksdb/shortages.h"

#include <cerrno>

#include "util/files.h"

namespace worldkeep {

uint64_t RocksDbShortages::count() const {
  const std::lock_guard lock(mutex_);
  return count_;
}

absl::Status RocksDbShortages::Since(uint64_t count) const {
  const std::lock_guard lock(mutex_);
  return count_ > count ? last_ : absl::OkStatus();
}

// RocksDB's status has the cause only as text.
rocksdb::IOStatus RocksDbShortages::Watch(const std::string& name,
                                          absl::FunctionRef<rocksdb::IOStatus()> call) {
  errno = 0;
  rocksdb::IOStatus status = call();
  const std::error_code error(errno, std::generic_category());
  if (status.ok()) return status;
  if (absl::Status cause = FileError("open", name, error); absl::IsUnavailable(cause)) {
    const std::lock_guard lock(mutex_);
    ++count_;
    last_ = std::move(cause);
  }
  return status;
}

rocksdb::IOStatus RocksDbShortages::NewSequentialFile(
    const std::string& name, const rocksdb::FileOptions& options,
    std::unique_ptr<rocksdb::FSSequentialFile>* file, rocksdb::IODebugContext* debug) {
  return Watch(name, [&] { return target()->NewSequentialFile(name, options, file, debug); });
}

rocksdb::IOStatus RocksDbShortages::NewRandomAccessFile(
    const std::string& name, const rocksdb::FileOptions& options,
    std::unique_ptr<rocksdb::FSRandomAccessFile>* file, rocksdb::IODebugContext* debug) {
  return Watch(name, [&] { return target()->NewRandomAccessFile(name, options, file, debug); });
}

rocksdb::IOStatus RocksDbShortages::NewWritableFile(const std::string& name,
                                                    const rocksdb::FileOptions& options,
                                                    std::unique_ptr<rocksdb::FSWritableFile>* file,
                                                    rocksdb::IODebugContext* debug) {
  return Watch(name, [&] { return target()->NewWritableFile(name, options, file, debug); });
}

rocksdb::IOStatus RocksDbShortages::GetChildren(const std::string& folder,
                                                const rocksdb::IOOptions& options,
                                                std::vector<std::string>* names,
                                                rocksdb::IODebugContext* debug) {
  return Watch(folder, [&] { return target()->GetChildren(folder, options, names, debug); });
}

rocksdb::IOStatus RocksDbShortages::GetFileSize(const std::string& name,
                                                const rocksdb::IOOptions& options, uint64_t* size,
                                                rocksdb::IODebugContext* debug) {
  return Watch(name, [&] { return target()->GetFileSize(name, options, size, debug); });
}

}  // namespace worldkeep
