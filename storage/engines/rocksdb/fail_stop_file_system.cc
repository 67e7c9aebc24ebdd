#include "storage/engines/rocksdb/fail_stop_file_system.h"

#include <algorithm>
#include <filesystem>

#include "storage/engines/rocksdb/file_names.h"
#include "storage/engines/rocksdb/framing.h"

namespace worldkeep {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class FailStopFile final : public rocksdb::FSWritableFile {
 public:
  // `file` is null if the file system had stopped.
  FailStopFile(FailStopFileSystem& files, std::string name, std::unique_ptr<FSWritableFile> file)
      : files_(files), name_(std::move(name)), file_(std::move(file)) {}

  using FSWritableFile::Append;
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  IODebugContext* debug) override {
    size_ += data.size();
    return files_.Apply([&] {
      IOStatus status = file_->Append(data, options, debug);
      // No manifest lists an unfinished table, and it may be what has filled the disk.
      std::error_code ignored;
      if (!status.ok() && IsTableName(name_)) std::filesystem::remove(name_, ignored);
      return status;
    });
  }
  IOStatus Flush(const IOOptions& options, IODebugContext* debug) override {
    return files_.Apply([&] { return file_->Flush(options, debug); });
  }
  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    return files_.Apply([&] { return file_->Sync(options, debug); });
  }
  IOStatus RangeSync(uint64_t offset, uint64_t size, const IOOptions& options,
                     IODebugContext* debug) override {
    return files_.Apply([&] { return file_->RangeSync(offset, size, options, debug); });
  }
  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    return files_.Apply([&] { return file_->Close(options, debug); });
  }
  bool IsSyncThreadSafe() const override { return true; }
  uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
    return size_;
  }

 private:
  FailStopFileSystem& files_;
  std::string name_;
  std::unique_ptr<FSWritableFile> file_;
  uint64_t size_ = 0;
};

// `real` is null if it could not be opened, and then the file system has stopped.
class FailStopFolder final : public rocksdb::FSDirectory {
 public:
  FailStopFolder(FailStopFileSystem& files, std::unique_ptr<FSDirectory> real)
      : files_(files), real_(std::move(real)) {}

  IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
    return files_.Apply([&] { return real_->Fsync(options, debug); });
  }
  IOStatus FsyncWithDirOptions(const IOOptions& options, IODebugContext* debug,
                               const rocksdb::DirFsyncOptions& reason) override {
    return files_.Apply([&] { return real_->FsyncWithDirOptions(options, debug, reason); });
  }
  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    return real_ == nullptr ? IOStatus::OK() : real_->Close(options, debug);
  }

 private:
  FailStopFileSystem& files_;
  std::unique_ptr<FSDirectory> real_;
};

class ShortenedFile final : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  ShortenedFile(std::unique_ptr<FSSequentialFile> file, uint64_t size)
      : FSSequentialFileOwnerWrapper(std::move(file)), left_(size) {}

  IOStatus Read(size_t size, const IOOptions& options, rocksdb::Slice* result, char* scratch,
                IODebugContext* debug) override {
    IOStatus status =
        target()->Read(std::min<uint64_t>(size, left_), options, result, scratch, debug);
    left_ -= result->size();
    return status;
  }

 private:
  uint64_t left_;
};

// When RocksDB 7.8 skips damage, it loops for ever on a record whose type is that of a recycled
// log, before it has looked at the checksum. We write no such type, so it is shown one that is
// unknown. A log is read a block at a time.
class SanitizedLog final : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  using FSSequentialFileOwnerWrapper::FSSequentialFileOwnerWrapper;

  IOStatus Read(size_t size, const IOOptions& options, rocksdb::Slice* result, char* scratch,
                IODebugContext* debug) override {
    constexpr char kUnknownType = 0x7f;
    IOStatus status = target()->Read(size, options, result, scratch, debug);
    for (size_t at = 0; status.ok() && at + framing::kHeaderBytes <= result->size();
         at += framing::RecordBytes(scratch + at)) {
      char& type = scratch[at + framing::kTypeAt];
      if (static_cast<uint8_t>(type) > framing::kLastType) type = kUnknownType;
    }
    return status;
  }
};

}  // namespace

IOStatus FailStopFileSystem::failure() const {
  const MutexLock lock(mutex_);
  return failure_;
}

void FailStopFileSystem::Stop() {
  MutexLock lock(mutex_);
  if (failure_.ok()) failure_ = IOStatus::IOError("the database is being opened anew");
  while (changes_under_way_ > 0) idle_.Wait(lock);
}

IOStatus FailStopFileSystem::Apply(absl::FunctionRef<IOStatus()> change) {
  MutexLock lock(mutex_);
  if (!failure_.ok()) return IOStatus::OK();
  ++changes_under_way_;
  lock.Unlock();
  const IOStatus status = change();
  lock.Lock();
  if (failure_.ok()) failure_ = status;
  if (--changes_under_way_ == 0) idle_.NotifyAll();
  return IOStatus::OK();
}

// The data directory has a lock of its own.
IOStatus FailStopFileSystem::LockFile(const std::string& /*name*/, const IOOptions& /*options*/,
                                      rocksdb::FileLock** lock, IODebugContext* /*debug*/) {
  *lock = nullptr;
  return IOStatus::OK();
}

IOStatus FailStopFileSystem::NewSequentialFile(const std::string& name,
                                               const rocksdb::FileOptions& options,
                                               std::unique_ptr<rocksdb::FSSequentialFile>* file,
                                               IODebugContext* debug) {
  IOStatus status = target()->NewSequentialFile(name, options, file, debug);
  if (!status.ok()) return status;
  if (IsRocksDbManifestName(name)) {
    *file = std::make_unique<ShortenedFile>(std::move(*file), manifest_bytes_);
  } else if (IsLogName(name)) {
    *file = std::make_unique<SanitizedLog>(std::move(*file));
  }
  return status;
}

IOStatus FailStopFileSystem::NewWritableFile(const std::string& name,
                                             const rocksdb::FileOptions& options,
                                             std::unique_ptr<rocksdb::FSWritableFile>* file,
                                             IODebugContext* debug) {
  std::unique_ptr<rocksdb::FSWritableFile> real;
  IOStatus status = Apply([&] { return target()->NewWritableFile(name, options, &real, debug); });
  *file = std::make_unique<FailStopFile>(*this, name, std::move(real));
  return status;
}

IOStatus FailStopFileSystem::NewDirectory(const std::string& name, const IOOptions& options,
                                          std::unique_ptr<rocksdb::FSDirectory>* folder,
                                          IODebugContext* debug) {
  // RocksDB 9 aborts if this fails while it makes a column family.
  std::unique_ptr<rocksdb::FSDirectory> real;
  IOStatus status = Apply([&] { return target()->NewDirectory(name, options, &real, debug); });
  *folder = std::make_unique<FailStopFolder>(*this, std::move(real));
  return status;
}

IOStatus FailStopFileSystem::RenameFile(const std::string& from, const std::string& to,
                                        const IOOptions& options, IODebugContext* debug) {
  return Apply([&] { return target()->RenameFile(from, to, options, debug); });
}

IOStatus FailStopFileSystem::DeleteFile(const std::string& name, const IOOptions& options,
                                        IODebugContext* debug) {
  return Apply([&] {
    target()->DeleteFile(name, options, debug).PermitUncheckedError();  // the next opening will
    return IOStatus::OK();
  });
}

}  // namespace worldkeep
