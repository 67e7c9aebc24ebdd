#include "storage/engines/rocksdb_engine.h"

#include <fcntl.h>

#include "storage/engines/rocksdb/damage.h"
#include "storage/engines/rocksdb/file_names.h"
#include "storage/engines/rocksdb/generations.h"
#include "storage/engines/rocksdb/log_check.h"
#include "util/errors.h"
#include "util/files.h"
#include "util/mutex.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLeastRoom = size_t{256} << 10;

using Access = RocksDbDatabase::Access;
using Database = std::shared_ptr<RocksDbDatabase>;

// Opening takes long, and while the disk is full it would be tried for every commit.
absl::Status CheckRoom(const fs::path& folder) {
  const fs::path path = folder / std::string("ROOM").append(kUnfinishedSuffix);
  absl::StatusOr<File> file = File::Open(path, O_WRONLY | O_CREAT | O_TRUNC);
  const absl::Status status =
      file.ok() ? file->Write(0, std::string(kLeastRoom, 'x')) : file.status();
  std::error_code ignored;
  fs::remove(path, ignored);
  return absl::IsResourceExhausted(status)
             ? Exhausted("the disk of {} is full; writes go on once there is room", folder.string())
             : status;
}

// RocksDB leaves an empty log at each opening until something is written. What a killed program has
// not synced is synced, since it is about to be read.
absl::Status PrepareLogs(const fs::path& folder) {
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, FileNames(folder));
  for (const std::string& name : names) {
    if (!IsLogName(name)) continue;
    WK_ASSIGN_OR_RETURN(File log, File::Open(folder / name, O_RDONLY));
    WK_ASSIGN_OR_RETURN(const uint64_t size, log.Size());
    std::error_code ignored;
    if (size == 0) fs::remove(folder / name, ignored);
    if (size > 0) log.Sync().IgnoreError();  // else opening for writing makes it durable
  }
  return absl::OkStatus();
}

absl::StatusOr<Database> OpenChecked(const fs::path& folder, size_t cache_bytes) {
  std::error_code error;
  if (!fs::exists(folder / "CURRENT", error) && !error)
    return DataLoss("{} is missing", (folder / "CURRENT").string());
  WK_ASSIGN_OR_RETURN(const uint64_t last_write, CheckLog(folder));
  WK_RETURN_IF_ERROR(PrepareLogs(folder));
  WK_ASSIGN_OR_RETURN(Database database,
                      RocksDbDatabase::Open(folder, Access::kWrite, cache_bytes));
  WK_ASSIGN_OR_RETURN(const uint64_t recovered, database->ReadLastWrite());
  if (recovered < last_write)
    return DataLoss("the log in {} changed while it was read", folder.string());
  return database;
}

class RocksDbEngine final : public Engine {
 public:
  RocksDbEngine(fs::path folder, size_t cache_bytes, Database database)
      : folder_(std::move(folder)), cache_bytes_(cache_bytes), database_(std::move(database)) {}

  ~RocksDbEngine() override {
    database_->PrepareToClose();
    database_.reset();
    if (generation_ > 0)
      PromoteLastGeneration(folder_).IgnoreError();  // else the next opening does
  }

  std::unique_ptr<const EngineSnapshot> NewSnapshot() override {
    return std::make_unique<RocksDbSnapshot>(Current());
  }

  absl::Status Write(const Batch& batch) override {
    const MutexLock lock(writing_);
    absl::Status status = RetryOnce([&]() -> absl::Status {
      writing_.AssertHeld();
      WK_ASSIGN_OR_RETURN(const Database database, Writable());
      return database->Write(batch);
    });
    // Reopening has failed. The batch may still turn up, so the failure is not final.
    if (absl::IsFailedPrecondition(status)) return Unavailable("{}", MessageOf(status));
    return absl::IsDataLoss(status)
               ? DataLoss("{}; nothing can be written until `worldkeep repair`", MessageOf(status))
               : status;
  }

  absl::StatusOr<std::vector<std::string>> CheckFiles() override {
    absl::StatusOr<std::vector<std::string>> names;
    WK_RETURN_IF_ERROR(RetryOnce([&]() -> absl::Status {
      const Database database = Current();
      names = DamagedTables(database->db());
      if (!names.ok() || names->empty() || !database->is_retired()) return names.status();
      // Its successor may have removed them.
      const MutexLock lock(writing_);
      const absl::Status reopened = Writable().status();
      if (absl::IsDataLoss(reopened)) return absl::OkStatus();
      WK_RETURN_IF_ERROR(reopened);
      return Unavailable("the database was opened anew while its files were checked");
    }));
    return names;
  }

  absl::StatusOr<std::vector<std::string>> Rebuild(Repair repair) override {
    const MutexLock lock(writing_);
    WK_RETURN_IF_ERROR(DropFailedRepair());
    const Database old = Current();
    WK_ASSIGN_OR_RETURN(std::vector<std::string> kept, DamagedTables(old->db()));
    if (kept.empty()) return kept;
    WK_ASSIGN_OR_RETURN(const fs::path kept_in,
                        KeepDamagedFiles(Generation(folder_, generation_), kept));
    for (std::string& name : kept) name = kept_in / name;

    std::error_code error;
    const fs::path unfinished = Unfinished();
    const fs::path next = Generation(folder_, generation_ + 1);
    fs::remove_all(unfinished, error);
    WK_RETURN_IF_ERROR(FileError("remove", unfinished, error));
    absl::Status status = Copy(*old, unfinished, repair);
    if (status.ok()) fs::rename(unfinished, next, error);
    if (status.ok())
      status = error ? FileError("rename", unfinished, error) : SyncFolder(folder_.parent_path());
    auto opened = status.ok() ? RocksDbDatabase::Open(next, Access::kWrite, cache_bytes_) : status;
    if (!opened.ok()) {
      has_failed_repair_ = true;
      DropFailedRepair().IgnoreError();  // else the next write does
      return opened.status();
    }
    old->RemoveOnClosing();
    ++generation_;
    const MutexLock swapping(mutex_);
    database_ = *std::move(opened);
    return kept;
  }

  absl::Status Compact(std::string_view prefix) override {
    absl::Status status = RetryOnce([&]() -> absl::Status {
      MutexLock lock(writing_);
      WK_ASSIGN_OR_RETURN(const Database database, Writable());
      lock.Unlock();
      return database->Compact(prefix);
    });
    return absl::IsDataLoss(status) ? DataLoss("{}; run `worldkeep repair`", MessageOf(status))
                                    : status;
  }

 private:
  Database Current() const {
    const MutexLock lock(mutex_);
    return database_;
  }

  // The failure may be left over from background work, with a cause that has since gone away.
  static absl::Status RetryOnce(absl::FunctionRef<absl::Status()> attempt) {
    absl::Status status = attempt();
    return IsTransient(status) ? attempt() : status;
  }

  fs::path Unfinished() const { return folder_.string().append(kUnfinishedSuffix); }

  // Its copy must not take the place of the database that goes on being written.
  absl::Status DropFailedRepair() ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_) {
    if (!has_failed_repair_) return absl::OkStatus();
    const fs::path copy = Generation(folder_, generation_ + 1);
    std::error_code error;
    std::error_code ignored;
    fs::rename(copy, Unfinished(), error);
    fs::remove_all(Unfinished(), ignored);
    const absl::Status status = error && error != std::errc::no_such_file_or_directory
                                    ? FileError("remove", copy, error)
                                    : SyncFolder(folder_.parent_path());
    has_failed_repair_ = !status.ok();
    return status.ok() ? status : Unavailable("a repair failed half way: {}", MessageOf(status));
  }

  // Opens the database anew if it has failed.
  absl::StatusOr<Database> Writable() ABSL_EXCLUSIVE_LOCKS_REQUIRED(writing_) {
    WK_RETURN_IF_ERROR(DropFailedRepair());
    Database database = Current();
    if (!IsTransient(database->failure())) return database;
    const fs::path folder = Generation(folder_, generation_);
    WK_RETURN_IF_ERROR(CheckRoom(folder));
    database->Retire();
    WK_ASSIGN_OR_RETURN(Database next, OpenChecked(folder, cache_bytes_));
    const MutexLock swapping(mutex_);
    return database_ = std::move(next);
  }

  absl::Status Copy(const RocksDbDatabase& from, const fs::path& folder, Repair repair) const {
    WK_ASSIGN_OR_RETURN(const auto copy,
                        RocksDbDatabase::Open(folder, Access::kCreate, cache_bytes_));
    WK_ASSIGN_OR_RETURN(const std::vector<KeyRange> lost, CopyReadable(from, *copy));
    WK_ASSIGN_OR_RETURN(const Batch batch, repair(RocksDbSnapshot(copy), lost));
    WK_RETURN_IF_ERROR(copy->Write(batch));
    return copy->Flush();
  }

  fs::path folder_;
  size_t cache_bytes_;
  Mutex writing_;
  int generation_ ABSL_GUARDED_BY(writing_) = 0;
  bool has_failed_repair_ ABSL_GUARDED_BY(writing_) = false;
  mutable Mutex mutex_;
  Database database_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> OpenRocksDb(const std::filesystem::path& folder,
                                                    bool create, size_t cache_bytes) {
  if (!create) WK_RETURN_IF_ERROR(PromoteLastGeneration(folder));
  absl::StatusOr<Database> database =
      create ? RocksDbDatabase::Open(folder, Access::kCreate, cache_bytes)
             : OpenChecked(folder, cache_bytes);
  if (!create && absl::IsResourceExhausted(database.status())) {
    const absl::Status full = database.status();
    database = RocksDbDatabase::Open(folder, Access::kRead, cache_bytes);
    if (database.ok()) (*database)->Fail(full).IgnoreError();
  }
  WK_RETURN_IF_ERROR(database.status());
  return std::make_unique<RocksDbEngine>(folder, cache_bytes, *std::move(database));
}

}  // namespace worldkeep
