// An open RocksDB, with our options. Threads may share it, and write one at a time.
#pragma once

#include <rocksdb/db.h>
#include <atomic>
#include <filesystem>

#include "storage/engines/engine.h"
#include "util/mutex.h"

namespace worldkeep {

class LastAckFile;
class FailStopFileSystem;
class RocksDbShortages;

absl::Status FromRocksDb(const rocksdb::Status& status);
// Whether a file is missing, or is not what was written.
bool IsDamage(const rocksdb::Status& status);

class RocksDbDatabase {
 public:
  enum class Access : uint8_t {
    kCreate,
    kWrite,
    kRead,     // it changes no file
    kSalvage,  // the same, and it opens also where tables are missing
  };

  // Each kind of key has a column family. So history adds no files to those that a load asks, and
  // damage to a column cannot keep the universe from opening.
  using Families = std::vector<rocksdb::ColumnFamilyHandle*>;

  static constexpr std::string_view kLastWriteKey = "#";

  // `log_filter` is used only during the call, and gets every record of the log that is whole. No
  // more of the manifest is read than `manifest_bytes`.
  static absl::StatusOr<std::shared_ptr<RocksDbDatabase>> Open(
      const std::filesystem::path& folder, Access access, size_t cache_bytes,
      rocksdb::WalFilter* log_filter = nullptr, uint64_t manifest_bytes = UINT64_MAX);
  RocksDbDatabase(const RocksDbDatabase&) = delete;
  ~RocksDbDatabase();

  rocksdb::DB& db() const { return *db_; }
  const Families& families() const { return families_; }
  const RocksDbShortages& shortages() const { return *shortages_; }
  rocksdb::ColumnFamilyHandle* FamilyOf(std::string_view key) const;
  // Writes are numbered from 1.
  absl::StatusOr<uint64_t> ReadLastWrite() const;

  // Once one of these has failed, all do.
  absl::Status Write(const Batch& batch);
  absl::Status Flush();
  absl::Status Compact(std::string_view prefix);
  absl::Status failure() const;
  // Records the status if it is the first failure, and returns failure().
  absl::Status Fail(const absl::Status& status);

  // Neither logged nor numbered, so the caller flushes.
  absl::Status Fill(const Batch& batch);

  // Leaves the files small and quick to read. If that fails, they still have everything.
  void PrepareToClose();
  // After a failure: lets another database open the folder. This one can still be read.
  void Retire();
  bool is_retired() const { return retired_; }
  void RemoveOnClosing() { remove_ = true; }

 private:
  explicit RocksDbDatabase(uint64_t manifest_bytes);

  absl::Status Apply(const Batch& batch, rocksdb::WriteBatch& writes,
                     const rocksdb::WriteOptions& options);

  std::shared_ptr<RocksDbShortages> shortages_;
  std::shared_ptr<FailStopFileSystem> files_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::DB> db_;
  Families families_;
  std::unique_ptr<LastAckFile> last_ack_;
  uint64_t last_write_ = 0;
  bool remove_ = false;
  std::atomic<bool> retired_ = false;
  mutable Mutex mutex_;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
};

class RocksDbSnapshot final : public EngineSnapshot {
 public:
  explicit RocksDbSnapshot(std::shared_ptr<RocksDbDatabase> database);
  ~RocksDbSnapshot() override;

  absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const override;
  absl::Status Scan(std::string_view begin, std::string_view end, Visitor visit) const override;

 private:
  std::shared_ptr<RocksDbDatabase> database_;
  rocksdb::ReadOptions options_;
};

}  // namespace worldkeep
