#include "worldkeep/storage/engines/rocksdb_database.h"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>
#include <rocksdb/write_buffer_manager.h>
#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

constexpr std::array kFamilyNames = {"default", "objects", "past"};
constexpr size_t kObjects = 1;
constexpr size_t kPast = 2;

rocksdb::Options MakeOptions(bool create, size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache =
      rocksdb::NewLRUCache(cache_bytes, 3);  // few shards, so that each has room for indexes
  table.cache_index_and_filter_blocks = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;  // every read asks each of these files
  // In a world that outgrows the cache, a miss then reads a page of an index and not all of it.
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.enable_index_compression = false;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.block_size = 16 << 10;  // sparse worlds repeat small records, and larger blocks see that
  table.checksum = rocksdb::kXXH3;
  table.format_version = 5;  // later versions default to a format that 7.8 cannot open

  rocksdb::Options options;
  options.create_if_missing = options.create_missing_column_families = create;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kZSTD;
  options.level_compaction_dynamic_level_bytes = true;
  options.write_buffer_size = std::min(cache_bytes / 4, size_t{64} << 20);
  options.write_buffer_manager =
      std::make_shared<rocksdb::WriteBufferManager>(cache_bytes, table.block_cache);
  options.max_total_wal_size =
      4 * options.write_buffer_size;            // a quiet family must not keep old logs
  options.memtable_whole_key_filtering = true;  // most reads are of keys that are not there
  options.memtable_prefix_bloom_size_ratio = 0.01;
  options.max_open_files = 512;
  options.allow_fallocate = false;
  options.bytes_per_sync = 1 << 20;  // so that no commit waits behind the sync of a whole table
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 1;
  options.stats_dump_period_sec = 0;
  return options;
}

absl::Status CompactFamily(rocksdb::DB& db, rocksdb::ColumnFamilyHandle* family,
                           std::string_view prefix) {
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  const std::string last = std::string(prefix).append(64, '\xff');  // no key is as long
  const rocksdb::Slice begin(prefix);
  const rocksdb::Slice end(last);
  return FromRocksDb(db.CompactRange(options, family, &begin, &end));
}

}  // namespace

absl::Status FromRocksDb(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption()) return Damaged("{}", status.ToString());
  if (status.IsNoSpace()) return Exhausted("the disk is full: {}", status.ToString());
  return Unavailable("{}", status.ToString());
}

absl::StatusOr<std::shared_ptr<RocksDbDatabase>> RocksDbDatabase::Open(
    const std::filesystem::path& folder, bool create, size_t cache_bytes) {
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> db;
#else
  rocksdb::DB* db = nullptr;
#endif
  const rocksdb::Options options = MakeOptions(create, cache_bytes);
  std::vector<rocksdb::ColumnFamilyDescriptor> wanted;
  wanted.reserve(kFamilyNames.size());
  for (const char* name : kFamilyNames) wanted.emplace_back(name, options);
  // The last level has most of the objects that are asked for, so its filters would fill the cache
  // for little.
  wanted[kObjects].options.optimize_filters_for_hits = true;
  Families families;
  WK_RETURN_IF_ERROR(FromRocksDb(rocksdb::DB::Open(options, folder, wanted, &families, &db)));
  // NOLINTNEXTLINE(performance-move-const-arg): it is a unique_ptr in later versions.
  std::unique_ptr<rocksdb::DB> owned(std::move(db));
  return std::shared_ptr<RocksDbDatabase>(
      new RocksDbDatabase(std::move(owned), std::move(families)));
}

RocksDbDatabase::~RocksDbDatabase() {
  const std::string folder = db_->GetName();
  for (rocksdb::ColumnFamilyHandle* family : families_)
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  db_.reset();
  std::error_code ignored;
  if (remove_) std::filesystem::remove_all(folder, ignored);
}

rocksdb::ColumnFamilyHandle* RocksDbDatabase::FamilyOf(std::string_view key) const {
  const auto among = [key](std::string_view spaces) {
    return !key.empty() && std::ranges::count(spaces, key.front()) > 0;
  };
  return families_[among(kObjectSpaces) ? kObjects : among(kPastSpaces) ? kPast : 0];
}

absl::Status RocksDbDatabase::Write(const Batch& batch) const {
  rocksdb::WriteBatch writes;
  for (const auto& [key, value] : batch) {
    WK_RETURN_IF_ERROR(FromRocksDb(value ? writes.Put(FamilyOf(key), key, *value)
                                         : writes.Delete(FamilyOf(key), key)));
  }
  rocksdb::WriteOptions options;
  options.sync = true;
  return FromRocksDb(db_->Write(options, &writes));
}

absl::Status RocksDbDatabase::Flush() const { return FromRocksDb(db_->Flush({}, families_)); }

absl::Status RocksDbDatabase::Compact(std::string_view prefix) const {
  WK_RETURN_IF_ERROR(Flush());
  for (rocksdb::ColumnFamilyHandle* family :
       prefix.empty() ? families_ : Families{FamilyOf(prefix)}) {
    WK_RETURN_IF_ERROR(CompactFamily(*db_, family, prefix));
  }
  return absl::OkStatus();
}

void RocksDbDatabase::Settle() const {
  if (!Flush().ok()) return;
  // RocksDB rewrites each file of the last level once, to clear its sequence numbers. Doing that
  // now, with what lies above it, spares the next program the work. It is for when that is quick,
  // and much has changed.
  constexpr uint64_t kMostBytes = uint64_t{128} << 20;
  constexpr uint64_t kWorthIt = 8;  // one part in so many
  rocksdb::ColumnFamilyMetaData objects;
  db_->GetColumnFamilyMetaData(families_[kObjects], &objects);
  uint64_t unsettled = objects.size;
  for (const rocksdb::SstFileMetaData& file : objects.levels.back().files)
    unsettled -= file.largest_seqno == 0 ? file.size : 0;
  if (objects.size <= kMostBytes && unsettled > objects.size / kWorthIt)
    CompactFamily(*db_, families_[kObjects], "").IgnoreError();
}

}  // namespace worldkeep
