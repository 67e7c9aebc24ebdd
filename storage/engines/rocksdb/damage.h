// Finding damaged table files, and copying a database around them.
#pragma once

#include <string>
#include <vector>

#include "storage/engines/rocksdb/database.h"

namespace worldkeep {

// Their names, without a folder.
absl::StatusOr<std::vector<std::string>> DamagedTables(rocksdb::DB& db);

// Copies every key whose current value can be read, and never an older value in its place. Nothing
// may write to `from` meanwhile. Returns the key ranges in which keys may be lost.
absl::StatusOr<std::vector<KeyRange>> CopyReadable(const RocksDbDatabase& from,
                                                   RocksDbDatabase& to);

}  // namespace worldkeep
