#include "bench/peers.h"

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include "util/byte_io.h"
#include "util/compression.h"
#include "util/errors.h"

namespace worldkeep::bench {

absl::StatusOr<uint64_t> HytaleRocksDbBytes(const std::vector<Region>& regions) {
  rocksdb::BlockBasedTableOptions table;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(9.9));
  rocksdb::Options options;
  options.OptimizeLevelStyleCompaction(128 << 20);
  options.create_if_missing = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression_per_level.clear();
  options.compression = rocksdb::kLZ4Compression;
  options.bottommost_compression = options.blob_compression_type = rocksdb::kZSTD;
  options.enable_blob_files = options.enable_blob_garbage_collection = true;
  options.level_compaction_dynamic_level_bytes = true;
  options.info_log_level = rocksdb::WARN_LEVEL;

  WK_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> opened;
#else
  rocksdb::DB* opened = nullptr;
#endif
  rocksdb::Status status = rocksdb::DB::Open(options, folder.path(), &opened);
  // NOLINTNEXTLINE(performance-move-const-arg): it is a unique_ptr in later versions.
  std::unique_ptr<rocksdb::DB> db(std::move(opened));
  for (const Region& region : regions) {
    for (size_t i = 0; status.ok() && i < region.slots.size(); ++i) {
      WK_ASSIGN_OR_RETURN(const std::string_view bson, ReadBson(region, region.slots[i]));
      std::string key = region.world == regions.front().world ? "" : region.world;
      PutBig(key, region.slots[i].position.x);
      PutBig(key, region.slots[i].position.z);
      status = db->Put({}, key, bson);
    }
  }
  if (status.ok()) status = db->CompactRange({}, nullptr, nullptr);
  if (!status.ok()) return Unavailable("{}", status.ToString());
  db.reset();
  return BytesUnder(folder.path());
}

absl::StatusOr<uint64_t> RegionStreamBytes(const std::vector<Region>& regions) {
  uint64_t bytes = 0;
  for (const Region& region : regions) {
    std::string all;
    for (const Region::Slot& slot : region.slots) {
      WK_ASSIGN_OR_RETURN(const std::string_view bson, ReadBson(region, slot));
      all += bson;
    }
    bytes += Compress({all}, 6).size();
  }
  return bytes;
}

}  // namespace worldkeep::bench
