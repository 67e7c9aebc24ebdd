// What a file in RocksDB's folder is, by its name or its path.
#pragma once

#include <filesystem>
#include <string>

namespace worldkeep {

inline bool IsTableName(const std::string& name) { return name.ends_with(".sst"); }
inline bool IsLogName(const std::string& name) { return name.ends_with(".log"); }
inline bool IsRocksDbManifestName(const std::string& name) {
  return std::filesystem::path(name).filename().string().starts_with("MANIFEST");
}

}  // namespace worldkeep
