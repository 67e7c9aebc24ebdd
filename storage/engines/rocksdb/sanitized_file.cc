#include "storage/engines/rocksdb/sanitized_file.h"

#include <algorithm>

#include "storage/engines/rocksdb/file_names.h"
#include "storage/engines/rocksdb/framing.h"

namespace worldkeep {
namespace {

class ShortenedFile final : public rocksdb::FSSequentialFileOwnerWrapper {
 public:
  ShortenedFile(std::unique_ptr<FSSequentialFile> file, uint64_t size)
      : FSSequentialFileOwnerWrapper(std::move(file)), left_(size) {}

  rocksdb::IOStatus Read(size_t size, const rocksdb::IOOptions& options, rocksdb::Slice* result,
                         char* scratch, rocksdb::IODebugContext* debug) override {
    rocksdb::IOStatus status =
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

  rocksdb::IOStatus Read(size_t size, const rocksdb::IOOptions& options, rocksdb::Slice* result,
                         char* scratch, rocksdb::IODebugContext* debug) override {
    constexpr char kUnknownType = 0x7f;
    rocksdb::IOStatus status = target()->Read(size, options, result, scratch, debug);
    for (size_t at = 0; status.ok() && at + framing::kHeaderBytes <= result->size();
         at += framing::RecordBytes(scratch + at)) {
      char& type = scratch[at + framing::kTypeAt];
      if (static_cast<uint8_t>(type) > framing::kLastType) type = kUnknownType;
    }
    return status;
  }
};

}  // namespace

std::unique_ptr<rocksdb::FSSequentialFile> SanitizedFile(
    const std::string& name, std::unique_ptr<rocksdb::FSSequentialFile> file,
    uint64_t manifest_bytes) {
  if (IsRocksDbManifestName(name))
    return std::make_unique<ShortenedFile>(std::move(file), manifest_bytes);
  if (IsLogName(name)) return std::make_unique<SanitizedLog>(std::move(file));
  return file;
}

}  // namespace worldkeep
