// What RocksDB is shown of a log or a manifest that may be damaged.
#pragma once

#include <rocksdb/file_system.h>
#include <cstdint>
#include <memory>
#include <string>

namespace worldkeep {

// A manifest ends after `manifest_bytes`, and a log has no record of a type on which RocksDB would
// hang. Any other file is returned as it is. One thread at a time reads it.
std::unique_ptr<rocksdb::FSSequentialFile> SanitizedFile(
    const std::string& name, std::unique_ptr<rocksdb::FSSequentialFile> file,
    uint64_t manifest_bytes);

}  // namespace worldkeep
