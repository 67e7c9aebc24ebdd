// A folder that holds a universe, locked against other processes for as long as this lives.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "worldkeep/chunks/internal/files.h"
#include "worldkeep/storage/internal/salvage.h"
#include "worldkeep/storage/internal/upkeep.h"

namespace worldkeep {

class DataDirectory {
 public:
  // With `create`, a folder that is missing or empty becomes an empty universe. A folder of a later
  // format is UNIMPLEMENTED, and nothing in it is touched.
  static absl::StatusOr<std::shared_ptr<DataDirectory>> Open(const std::filesystem::path& path,
                                                             bool create, size_t cache_bytes,
                                                             UniverseOptions options = {});

  // These two lock the folder, and hand over its bare engine. The second makes a new one, which
  // holds a universe only once `fill` has succeeded.
  using UseEngine = absl::FunctionRef<absl::Status(Engine&)>;
  static absl::Status WithEngine(const std::filesystem::path& path, size_t cache_bytes,
                                 UseEngine use);
  static absl::Status CreateWith(const std::filesystem::path& path, size_t cache_bytes,
                                 UseEngine fill);

  // Whether the folder holds a universe.
  static bool Exists(const std::filesystem::path& path);

  // For a folder that Open refuses with DATA_LOSS.
  static absl::StatusOr<SalvageReport> Salvage(const std::filesystem::path& path, bool dry_run);

  // Tells those who find the folder in use where it is served.
  void Announce(std::string_view address);

  Universe& universe() { return *universe_; }

 private:
  DataDirectory(File lock, std::unique_ptr<Universe> universe, const Leases::Log& log);

  File lock_;
  std::unique_ptr<Universe> universe_;
  Upkeep upkeep_;
};

}  // namespace worldkeep
