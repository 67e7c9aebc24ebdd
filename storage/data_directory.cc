#include "storage/data_directory.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "storage/engines/rocksdb/last_ack_file.h"
#include "storage/engines/rocksdb_engine.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 2;
constexpr std::string_view kFormatPrefix = "worldkeep format ";
constexpr const char* kFormatFile = "FORMAT";
// Stands for FORMAT until the universe is whole, so that a creation that was cut short is told from
// a universe that has lost its files.
constexpr const char* kUnfinishedFile = "FORMAT.new";
constexpr const char* kLockFile = "LOCK";
constexpr const char* kAccessFile = "ACCESS";
constexpr const char* kEngineFolder = "db";

absl::Status CheckFormat(const fs::path& path) {
  WK_ASSIGN_OR_RETURN(const File file, File::Open(path / kFormatFile, O_RDONLY));
  WK_ASSIGN_OR_RETURN(std::string text, file.Read(0, 64));
  text.erase(text.find_last_not_of("\r\n") + 1);
  const int format = text.starts_with(kFormatPrefix)
                         ? ParseInteger<int>(text.substr(kFormatPrefix.size())).value_or(0)
                         : 0;
  if (format < 1) return DataLoss("{} names no format", (path / kFormatFile).string());
  if (format > kFormat) {
    return Unimplemented(
        "{} has format {}, and this release of worldkeep reads up to format {}; "
        "use a later release. Nothing was changed",
        path.string(), format, kFormat);
  }
  return absl::OkStatus();
}

absl::Status PrepareNewFolder(const fs::path& path) {
  WK_RETURN_IF_ERROR(MakeFolders(path));
  std::error_code error;
  if (fs::exists(path / kUnfinishedFile, error)) return absl::OkStatus();
  for (fs::directory_iterator at(path, error), end; at != end; at.increment(error)) {
    const fs::path name = at->path().filename();
    if (name == kLockFile || name == "lost+found") continue;
    return FailedPrecondition("{} is not a worldkeep data directory, and is not empty",
                              path.string());
  }
  return FileError("read", path, error);
}

std::string FormatText() { return fmt::format("{}{}\n", kFormatPrefix, kFormat); }

// In place, which a full disk allows. One byte changes, so no crash can leave half of it.
absl::Status RaiseFormat(const fs::path& path) {
  WK_ASSIGN_OR_RETURN(File file, File::Open(path / kFormatFile, O_RDWR));
  const std::string line = fmt::format("{}{}", kFormatPrefix, kFormat);
  WK_ASSIGN_OR_RETURN(const std::string text, file.Read(0, line.size()));
  if (text == line) return absl::OkStatus();
  WK_RETURN_IF_ERROR(file.Write(0, line));
  return file.Sync();
}

absl::Status Create(const fs::path& path, size_t cache_bytes, DataDirectory::UseEngine fill) {
  WK_ASSIGN_OR_RETURN(File format,
                      File::Open(path / kUnfinishedFile, O_WRONLY | O_CREAT | O_TRUNC));
  WK_RETURN_IF_ERROR(format.Write(0, FormatText()));
  WK_RETURN_IF_ERROR(format.Sync());
  WK_RETURN_IF_ERROR(SyncFolder(path));
  std::error_code error;
  fs::remove_all(path / kEngineFolder, error);  // of a creation that was cut short
  WK_RETURN_IF_ERROR(FileError("remove", path / kEngineFolder, error));
  WK_ASSIGN_OR_RETURN(const auto engine, OpenRocksDb(path / kEngineFolder, true, cache_bytes));
  WK_RETURN_IF_ERROR(fill(*engine));
  WK_RETURN_IF_ERROR(SyncFolder(path));
  fs::rename(path / kUnfinishedFile, path / kFormatFile, error);
  return FileError("create", path / kFormatFile, error);
}

bool HasLostItsFormat(const fs::path& path) {
  std::error_code error;
  return !fs::exists(path / kFormatFile, error) && !fs::exists(path / kUnfinishedFile, error) &&
         fs::exists(path / kEngineFolder / LastAckFile::kName, error);
}

absl::Status Advised(const absl::Status& status) {
  if (!absl::IsDataLoss(status)) return status;
  return DataLoss("{}. Restore a backup to a new folder, or see what `worldkeep salvage` can save",
                  MessageOf(status));
}

// Of a folder that holds a universe, or with `create` can.
absl::StatusOr<DirectoryLock> CheckAndLock(const fs::path& path, bool create) {
  if (DataDirectory::Exists(path)) {
    WK_RETURN_IF_ERROR(Advised(CheckFormat(path)));
  } else if (HasLostItsFormat(path)) {
    return Advised(DataLoss("{} is missing", (path / kFormatFile).string()));
  } else if (create) {
    WK_RETURN_IF_ERROR(PrepareNewFolder(path));
  } else {
    return FailedPrecondition("{} is not a worldkeep data directory", path.string());
  }
  return DirectoryLock::Take(path);
}

absl::StatusOr<std::unique_ptr<Engine>> OpenEngine(const fs::path& path, size_t cache_bytes) {
  auto engine = OpenRocksDb(path / kEngineFolder, false, cache_bytes);
  WK_RETURN_IF_ERROR(Advised(At(path.string(), engine.status())));
  return engine;
}

}  // namespace

absl::StatusOr<DirectoryLock> DirectoryLock::Take(const fs::path& path) {
  WK_ASSIGN_OR_RETURN(File lock, File::Open(path / kLockFile, O_RDWR | O_CREAT));
  WK_ASSIGN_OR_RETURN(const bool locked, lock.TryLock());
  if (locked) {
    WK_RETURN_IF_ERROR(lock.Truncate());
    std::error_code ignored;
    fs::remove(path / kAccessFile, ignored);  // of a service that was killed
    return DirectoryLock(path, std::move(lock));
  }
  WK_ASSIGN_OR_RETURN(const std::string address, lock.Read(0, 300));
  if (address.empty()) {
    return FailedPrecondition("{} is in use by another program; wait for it to end", path.string());
  }
  if (address.starts_with("http"))
    return FailedPrecondition("{} is in use by the console at {}; stop that first", path.string(),
                              address);
  return FailedPrecondition("{} is in use by a running service; use --server {}", path.string(),
                            address);
}

DirectoryLock::~DirectoryLock() {
  if (path_.empty()) return;
  std::error_code ignored;
  fs::remove(path_ / kAccessFile, ignored);
  GiveBackToOwner(path_);
}

bool DataDirectory::Exists(const fs::path& path) {
  std::error_code error;
  // A folder that cannot be read counts, so that opening it reports the real cause.
  return fs::exists(path / kFormatFile, error) || error;
}

absl::StatusOr<std::shared_ptr<DataDirectory>> DataDirectory::Open(const fs::path& path,
                                                                   bool create, size_t cache_bytes,
                                                                   UniverseOptions options) {
  WK_ASSIGN_OR_RETURN(DirectoryLock lock, CheckAndLock(path, create));
  const auto initialize = [](Engine& engine) { return Universe::Initialize(engine, NewEpoch()); };
  if (!Exists(path)) WK_RETURN_IF_ERROR(At(path.string(), Create(path, cache_bytes, initialize)));

  // Nothing may be acknowledged while a power loss could make it an unfinished creation again.
  WK_RETURN_IF_ERROR(SyncFolder(path));

  options.cache_bytes = cache_bytes / 2;
  options.stored_bytes = [path] { return BytesUnder(path); };
  WK_ASSIGN_OR_RETURN(auto engine, OpenEngine(path, cache_bytes - options.cache_bytes));
  WK_RETURN_IF_ERROR(RaiseFormat(path));
  auto universe = Universe::Open(std::move(engine), std::move(options));
  WK_RETURN_IF_ERROR(Advised(At(path.string(), universe.status())));
  GiveBackToOwner(path);  // also now, in case of a kill
  (*universe)->StartBackgroundTasks();
  return std::shared_ptr<DataDirectory>(new DataDirectory(std::move(lock), *std::move(universe)));
}

absl::Status DataDirectory::WithEngine(const fs::path& path, size_t cache_bytes, UseEngine use) {
  WK_ASSIGN_OR_RETURN(const DirectoryLock lock, CheckAndLock(path, false));
  WK_ASSIGN_OR_RETURN(const auto engine, OpenEngine(path, cache_bytes));
  return use(*engine);
}

absl::Status DataDirectory::CreateWith(const fs::path& path, size_t cache_bytes, UseEngine fill) {
  WK_ASSIGN_OR_RETURN(const DirectoryLock lock, CheckAndLock(path, true));
  if (Exists(path)) return worldkeep::Exists("{} holds a universe already", path.string());
  WK_RETURN_IF_ERROR(Create(path, cache_bytes, fill));
  return SyncFolder(path);
}

absl::StatusOr<SalvageReport> DataDirectory::Salvage(const fs::path& path, bool dry_run) {
  constexpr size_t kCacheBytes = size_t{8} << 20;
  const absl::Status opened = Open(path, false, kCacheBytes).status();
  if (opened.ok())
    return FailedPrecondition(
        "{} opens as it is; `worldkeep verify` finds damage there, and `repair` fixes it",
        path.string());
  if (!absl::IsDataLoss(opened)) return opened;
  WK_ASSIGN_OR_RETURN(const DirectoryLock lock, DirectoryLock::Take(path));
  SalvageReport report;
  WK_ASSIGN_OR_RETURN(report.kept,
                      SalvageRocksDb(path / kEngineFolder, dry_run,
                                     [&](const EngineSnapshot& copy, const DamageReport& damage) {
                                       return SalvageCopy(copy, damage, NewEpoch(), report);
                                     }));
  if (!dry_run) WK_RETURN_IF_ERROR(ReplaceFile(path / kFormatFile, FormatText()));
  return report;
}

// Failures are ignored, since a full disk must not keep a service from starting.
void DataDirectory::Announce(std::string_view address, std::string_view access) {
  lock_.file().Write(0, address).IgnoreError();
  if (access.empty()) return;
  // It is made with its mode, so that nobody else can have opened it.
  const fs::path path = lock_.path() / kAccessFile;
  if (mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0) return;
  if (absl::StatusOr<File> file = File::Open(path, O_WRONLY); file.ok())
    file->Write(0, access).IgnoreError();
}

std::string DataDirectory::AccessTo(const fs::path& path) {
  const absl::StatusOr<File> file = File::Open(path / kAccessFile, O_RDONLY);
  return file.ok() ? file->Read(0, 300).value_or("") : "";
}

}  // namespace worldkeep
