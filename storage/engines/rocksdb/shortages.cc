#include "storage/engines/rocksdb/shortages.h"

#include <cerrno>

#include "util/files.h"

namespace worldkeep {

uint64_t RocksDbShortages::count() const {
  const MutexLock lock(mutex_);
  return count_;
}

absl::Status RocksDbShortages::Since(uint64_t count) const {
  const MutexLock lock(mutex_);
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
    const MutexLock lock(mutex_);
    ++count_;
    last_ = std::move(cause);
  }
  return status;
}

}  // namespace worldkeep
