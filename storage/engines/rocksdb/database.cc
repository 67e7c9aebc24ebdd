#include "storage/engines/rocksdb/database.h"

#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>
#include <rocksdb/write_buffer_manager.h>
#include <sys/resource.h>
#include <algorithm>
#include <array>

#include "storage/engines/rocksdb/fail_stop_file_system.h"
#include "storage/engines/rocksdb/last_ack_file.h"
#include "storage/engines/rocksdb/shortages.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr std::array kFamilyNames = {"default", "objects", "past"};
constexpr size_t kObjects = 1;
constexpr size_t kPast = 2;

// Its own logger aborts on a full disk in some builds. Failures reach the caller all the same.
class NullLogger final : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// A database that has failed keeps its tables open while the next opens, and others need some too.
int MostOpenFiles() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur / 4, 512));
}

rocksdb::Options MakeOptions(RocksDbDatabase::Access access, size_t cache_bytes) {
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
  options.create_if_missing = options.create_missing_column_families =
      access == RocksDbDatabase::Access::kCreate;
  options.paranoid_checks = access != RocksDbDatabase::Access::kSalvage;
  options.atomic_flush = true;  // so the tables have all writes up to one, and the log the rest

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
  options.max_open_files = MostOpenFiles();
  options.allow_fallocate = false;
  options.bytes_per_sync = 1 << 20;  // so that no commit waits behind the sync of a whole table
  options.info_log = std::make_shared<NullLogger>();
  options.info_log->SetInfoLogLevel(rocksdb::HEADER_LEVEL);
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

bool IsDamage(const rocksdb::Status& status) {
  // A table's footer has no checksum, so damage there looks like an unknown format.
  return status.IsCorruption() || status.IsNotSupported() || status.IsInvalidArgument() ||
         status.IsPathNotFound() || status.IsNotFound();
}

absl::Status FromRocksDb(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsNoSpace()) return Exhausted("the disk is full: {}", status.ToString());
  // A database that has been retired may find that its successor has removed a table.
  return (IsDamage(status) && !status.IsPathNotFound() ? DataLoss : Unavailable)("{}",
                                                                                 status.ToString());
}

RocksDbDatabase::RocksDbDatabase(uint64_t manifest_bytes)
    : shortages_(std::make_shared<RocksDbShortages>()),
      files_(std::make_shared<FailStopFileSystem>(shortages_, manifest_bytes)),
      env_(rocksdb::NewCompositeEnv(files_)) {}

absl::StatusOr<std::shared_ptr<RocksDbDatabase>> RocksDbDatabase::Open(
    const std::filesystem::path& folder, Access access, size_t cache_bytes,
    rocksdb::WalFilter* log_filter, uint64_t manifest_bytes) {
  const std::shared_ptr<RocksDbDatabase> database(new RocksDbDatabase(manifest_bytes));
  rocksdb::Options options = MakeOptions(access, cache_bytes);
  options.env = database->env_.get();
  options.wal_filter = log_filter;
  if (log_filter != nullptr)
    options.wal_recovery_mode = rocksdb::WALRecoveryMode::kSkipAnyCorruptedRecords;
  std::vector<rocksdb::ColumnFamilyDescriptor> wanted;
  wanted.reserve(kFamilyNames.size());
  for (const char* name : kFamilyNames) wanted.emplace_back(name, options);
  // The last level has most of the objects that are asked for, so its filters would fill the cache
  // for little.
  wanted[kObjects].options.optimize_filters_for_hits = true;
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> db;
#else
  rocksdb::DB* db = nullptr;
#endif
  const bool writes = access <= Access::kWrite;
  const rocksdb::Status status =
      writes ? rocksdb::DB::Open(options, folder, wanted, &database->families_, &db)
             : rocksdb::DB::OpenForReadOnly(options, folder, wanted, &database->families_, &db);

  // NOLINTNEXTLINE(performance-move-const-arg): it is a unique_ptr in later versions.
  database->db_ = std::unique_ptr<rocksdb::DB>(std::move(db));
  WK_RETURN_IF_ERROR(database->shortages_->Since(0));
  WK_RETURN_IF_ERROR(database->failure());
  if (!status.ok())
    return IsDamage(status) ? DataLoss("{}", status.ToString()) : FromRocksDb(status);
  if (!writes) return database;
  if (access == Access::kCreate) WK_RETURN_IF_ERROR(LastAckFile::Create(folder));
  WK_ASSIGN_OR_RETURN(database->last_ack_, LastAckFile::Open(folder));
  WK_ASSIGN_OR_RETURN(database->last_write_, database->ReadLastWrite());
  return database;
}

RocksDbDatabase::~RocksDbDatabase() {
  if (db_ == nullptr) return;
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

absl::StatusOr<uint64_t> RocksDbDatabase::ReadLastWrite() const {
  std::string value;
  const rocksdb::Status status = db_->Get({}, FamilyOf(kLastWriteKey), kLastWriteKey, &value);
  if (!status.IsNotFound()) WK_RETURN_IF_ERROR(FromRocksDb(status));
  return ByteReader(value).Little<uint64_t>();
}

absl::Status RocksDbDatabase::failure() const {
  const MutexLock lock(mutex_);
  return failure_.ok() ? FromRocksDb(files_->failure()) : failure_;
}

absl::Status RocksDbDatabase::Fail(const absl::Status& status) {
  const MutexLock lock(mutex_);
  // Once the file system has stopped, RocksDB takes what it has not written for damage.
  failure_.Update(FromRocksDb(files_->failure()));
  failure_.Update(status);
  return failure_;
}

absl::Status RocksDbDatabase::Apply(const Batch& batch, rocksdb::WriteBatch& writes,
                                    const rocksdb::WriteOptions& options) {
  WK_RETURN_IF_ERROR(failure());
  for (const auto& [key, value] : batch) {
    WK_RETURN_IF_ERROR(FromRocksDb(value ? writes.Put(FamilyOf(key), key, *value)
                                         : writes.Delete(FamilyOf(key), key)));
  }
  return Fail(FromRocksDb(db_->Write(options, &writes)));
}

absl::Status RocksDbDatabase::Write(const Batch& batch) {
  std::string number;
  PutLittle(number, last_write_ + 1);
  constexpr size_t kFraming = 16;
  size_t bytes = 4 * kFraming;
  for (const auto& [key, value] : batch)
    bytes += kFraming + key.size() + (value ? value->size() : 0);
  rocksdb::WriteBatch writes(bytes);
  WK_RETURN_IF_ERROR(FromRocksDb(writes.Put(FamilyOf(kLastWriteKey), kLastWriteKey, number)));
  rocksdb::WriteOptions options;
  options.sync = true;
  WK_RETURN_IF_ERROR(Apply(batch, writes, options));
  last_ack_->Note(++last_write_);
  return absl::OkStatus();
}

absl::Status RocksDbDatabase::Fill(const Batch& batch) {
  rocksdb::WriteBatch writes;
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  return Apply(batch, writes, options);
}

absl::Status RocksDbDatabase::Flush() {
  WK_RETURN_IF_ERROR(failure());
  return Fail(FromRocksDb(db_->Flush({}, families_)));
}

absl::Status RocksDbDatabase::Compact(std::string_view prefix) {
  WK_RETURN_IF_ERROR(Flush());
  for (rocksdb::ColumnFamilyHandle* family :
       prefix.empty() ? families_ : Families{FamilyOf(prefix)}) {
    WK_RETURN_IF_ERROR(Fail(CompactFamily(*db_, family, prefix)));
  }
  return absl::OkStatus();
}

void RocksDbDatabase::Retire() {
  retired_ = true;
  files_->Stop();
  rocksdb::CancelAllBackgroundWork(db_.get(), true);
  last_ack_.reset();
}

void RocksDbDatabase::PrepareToClose() {
  if (!Flush().ok()) return;
  // RocksDB rewrites each file of the last level once, to clear its sequence numbers. Doing that
  // now, with what lies above it, spares the next program the work. It is done only if it is
  // quick and much has changed.
  constexpr uint64_t kMostBytes = uint64_t{128} << 20;
  constexpr uint64_t kWorthIt = 8;  // more than one byte in so many needs it
  rocksdb::ColumnFamilyMetaData objects;
  db_->GetColumnFamilyMetaData(families_[kObjects], &objects);
  uint64_t to_rewrite = objects.size;
  for (const rocksdb::SstFileMetaData& file : objects.levels.back().files)
    to_rewrite -= file.largest_seqno == 0 ? file.size : 0;
  if (objects.size <= kMostBytes && to_rewrite > objects.size / kWorthIt)
    CompactFamily(*db_, families_[kObjects], "").IgnoreError();
}

RocksDbSnapshot::RocksDbSnapshot(std::shared_ptr<RocksDbDatabase> database)
    : database_(std::move(database)) {
  options_.snapshot = database_->db().GetSnapshot();
}

RocksDbSnapshot::~RocksDbSnapshot() { database_->db().ReleaseSnapshot(options_.snapshot); }

absl::StatusOr<std::optional<std::string>> RocksDbSnapshot::Get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status =
      database_->db().Get(options_, database_->FamilyOf(key), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  WK_RETURN_IF_ERROR(FromRocksDb(status));
  return value;
}

absl::Status RocksDbSnapshot::Scan(std::string_view begin, std::string_view end,
                                   Visitor visit) const {
  const rocksdb::Slice bound(end);
  rocksdb::ReadOptions options = options_;
  options.iterate_upper_bound = &bound;
  const std::unique_ptr<rocksdb::Iterator> at(
      database_->db().NewIterator(options, database_->FamilyOf(begin)));
  at->Seek(begin);
  while (at->Valid() && visit(at->key().ToStringView(), at->value().ToStringView())) at->Next();
  return FromRocksDb(at->status());
}

}  // namespace worldkeep
