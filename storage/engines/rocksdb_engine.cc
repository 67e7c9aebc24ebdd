#include "worldkeep/storage/engines/rocksdb_engine.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>
#include <rocksdb/write_buffer_manager.h>

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

absl::Status FromRocksDb(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption()) return Damaged("{}", status.ToString());
  if (status.IsNoSpace()) return Exhausted("the disk is full: {}", status.ToString());
  return Unavailable("{}", status.ToString());
}

rocksdb::Options MakeOptions(bool create, size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(cache_bytes);
  table.cache_index_and_filter_blocks = true;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.block_size = 16 << 10;  // sparse worlds repeat small records, and larger blocks see that
  table.checksum = rocksdb::kXXH3;
  table.format_version = 5;  // later versions default to a format that 7.8 cannot open

  rocksdb::Options options;
  options.create_if_missing = create;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kZSTD;
  options.level_compaction_dynamic_level_bytes = true;
  options.write_buffer_size = std::min(cache_bytes / 4, size_t{64} << 20);
  options.write_buffer_manager =
      std::make_shared<rocksdb::WriteBufferManager>(cache_bytes, table.block_cache);
  options.max_open_files = 512;
  options.allow_fallocate = false;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 1;
  options.stats_dump_period_sec = 0;
  return options;
}

class RocksDbSnapshot final : public Snapshot {
 public:
  explicit RocksDbSnapshot(rocksdb::DB& db) : db_(db) { options_.snapshot = db.GetSnapshot(); }
  ~RocksDbSnapshot() override { db_.ReleaseSnapshot(options_.snapshot); }

  absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const override {
    std::string value;
    const rocksdb::Status status = db_.Get(options_, key, &value);
    if (status.IsNotFound()) return std::nullopt;
    WK_RETURN_IF_ERROR(FromRocksDb(status));
    return value;
  }

  absl::Status Scan(std::string_view begin, std::string_view end, Visitor visit) const override {
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options = options_;
    options.iterate_upper_bound = &bound;
    const std::unique_ptr<rocksdb::Iterator> at(db_.NewIterator(options));
    at->Seek(begin);
    while (at->Valid() && visit(at->key().ToStringView(), at->value().ToStringView())) at->Next();
    return FromRocksDb(at->status());
  }

 private:
  rocksdb::DB& db_;
  rocksdb::ReadOptions options_;
};

class RocksDbEngine final : public Engine {
 public:
  explicit RocksDbEngine(std::unique_ptr<rocksdb::DB> db) : db_(std::move(db)) {}

  // Flushing trades the log for compressed tables. If it fails, the log still has everything.
  ~RocksDbEngine() override { db_->Flush({}).PermitUncheckedError(); }

  std::unique_ptr<const Snapshot> NewSnapshot() override {
    return std::make_unique<RocksDbSnapshot>(*db_);
  }

  absl::Status Write(const Batch& batch) override {
    rocksdb::WriteBatch writes;
    for (const auto& [key, value] : batch) {
      WK_RETURN_IF_ERROR(FromRocksDb(value ? writes.Put(key, *value) : writes.Delete(key)));
    }
    rocksdb::WriteOptions options;
    options.sync = true;
    return FromRocksDb(db_->Write(options, &writes));
  }

  absl::Status Compact(std::string_view prefix) override {
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
    const std::string last = std::string(prefix).append(64, '\xff');  // no key is as long
    const rocksdb::Slice begin(prefix);
    const rocksdb::Slice end(last);
    WK_RETURN_IF_ERROR(FromRocksDb(db_->Flush({})));
    return FromRocksDb(db_->CompactRange(options, &begin, &end));
  }

 private:
  std::unique_ptr<rocksdb::DB> db_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> OpenRocksDb(const std::filesystem::path& folder,
                                                    bool create, size_t cache_bytes) {
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> db;
#else
  rocksdb::DB* db = nullptr;
#endif
  WK_RETURN_IF_ERROR(FromRocksDb(rocksdb::DB::Open(MakeOptions(create, cache_bytes), folder, &db)));
  // NOLINTNEXTLINE(performance-move-const-arg): it is a unique_ptr in later versions.
  return std::make_unique<RocksDbEngine>(std::unique_ptr<rocksdb::DB>(std::move(db)));
}

}  // namespace worldkeep
