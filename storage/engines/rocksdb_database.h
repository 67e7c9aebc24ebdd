// An open RocksDB, with our options. Threads may share it.
#pragma once

#include <rocksdb/db.h>
#include <array>
#include <filesystem>

#include "worldkeep/storage/engines/engine.h"

namespace worldkeep {

absl::Status FromRocksDb(const rocksdb::Status& status);

class RocksDbDatabase {
 public:
  // Each kind of key has a column family. So history adds no files to those that a load asks, and
  // damage to a column cannot keep the universe from opening.
  using Families = std::vector<rocksdb::ColumnFamilyHandle*>;

  static absl::StatusOr<std::shared_ptr<RocksDbDatabase>> Open(const std::filesystem::path& folder,
                                                               bool create, size_t cache_bytes);
  RocksDbDatabase(const RocksDbDatabase&) = delete;
  ~RocksDbDatabase();

  rocksdb::DB& db() const { return *db_; }
  const Families& families() const { return families_; }
  rocksdb::ColumnFamilyHandle* FamilyOf(std::string_view key) const;

  absl::Status Write(const Batch& batch) const;
  absl::Status Flush() const;
  absl::Status Compact(std::string_view prefix) const;
  // Before closing: leaves the files small and quick to read. If that fails, they still have
  // everything.
  void Settle() const;
  void RemoveOnClosing() { remove_ = true; }

 private:
  RocksDbDatabase(std::unique_ptr<rocksdb::DB> db, Families families)
      : db_(std::move(db)), families_(std::move(families)) {}

  std::unique_ptr<rocksdb::DB> db_;
  Families families_;
  bool remove_ = false;
};

}  // namespace worldkeep
