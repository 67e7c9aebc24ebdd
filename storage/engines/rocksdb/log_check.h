// RocksDB opens without complaint when its log is damaged, cut short or missing. So each of our
// writes has a number, and the log is read through before an opening that would discard it.
#pragma once

#include <filesystem>
#include <vector>

#include "storage/engines/rocksdb/database.h"

namespace worldkeep {

struct LoggedWrite {
  uint64_t number = 0;
  Batch batch;
};

struct LogReading {
  std::shared_ptr<RocksDbDatabase> tables;  // read-only, and without anything of the log
  std::vector<LoggedWrite> writes;          // all that are whole, also after a damaged one

  // The last write up to which none is missing, if the tables go up to `flushed`.
  uint64_t Reach(uint64_t flushed) const;
};

// It changes no file. Only for `kSalvage` do the writes have their batches.
absl::StatusOr<LogReading> ReadLog(const std::filesystem::path& folder,
                                   RocksDbDatabase::Access access,
                                   uint64_t manifest_bytes = UINT64_MAX);

// Returns the number of the last write. DATA_LOSS if any that was acknowledged is missing. It cuts
// off the garbled end of a manifest, if no table and no write is lost by that.
absl::StatusOr<uint64_t> CheckLog(const std::filesystem::path& folder);

}  // namespace worldkeep
