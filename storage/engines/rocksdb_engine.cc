#include "worldkeep/storage/engines/rocksdb_engine.h"

#include <algorithm>
#include <mutex>
#include <shared_mutex>

#include "worldkeep/chunks/internal/files.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/storage/engines/rocksdb_salvage.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

// Where the damaged files of each rebuilding are kept, beside the engine's folder.
constexpr const char* kDamagedFolder = "damaged";
constexpr const char* kRebuilt = ".rebuilt-by-repair.";

// RocksDB finds its files by their paths, so a database that is open cannot be renamed. A rebuilt
// one has a number in its name from when it is whole, and the highest takes FOLDER's place
// at a time when none is open.
fs::path Generation(const fs::path& folder, int number) {
  return number == 0 ? folder : fs::path(fmt::format("{}{}{}", folder.string(), kRebuilt, number));
}

absl::Status PromoteLastGeneration(const fs::path& folder) {
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, FileNames(folder.parent_path()));
  const std::string prefix = folder.filename().string() + kRebuilt;
  int last = 0;
  for (const std::string& name : names) {
    if (name.starts_with(prefix))
      last = std::max(last, ParseInteger<int>(name.substr(prefix.size())).value_or(0));
  }
  std::error_code error;
  if (last == 0 || !fs::exists(Generation(folder, last) / "CURRENT", error))
    return absl::OkStatus();
  for (int number = 0; number < last; ++number) fs::remove_all(Generation(folder, number), error);
  fs::rename(Generation(folder, last), folder, error);
  WK_RETURN_IF_ERROR(FileError("rename", Generation(folder, last), error));
  return SyncFolder(folder.parent_path());
}

class RocksDbSnapshot final : public Snapshot {
 public:
  explicit RocksDbSnapshot(std::shared_ptr<RocksDbDatabase> database)
      : database_(std::move(database)), db_(database_->db()) {
    options_.snapshot = db_.GetSnapshot();
  }
  ~RocksDbSnapshot() override { db_.ReleaseSnapshot(options_.snapshot); }

  absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const override {
    std::string value;
    const rocksdb::Status status = db_.Get(options_, database_->FamilyOf(key), key, &value);
    if (status.IsNotFound()) return std::nullopt;
    WK_RETURN_IF_ERROR(FromRocksDb(status));
    return value;
  }

  absl::Status Scan(std::string_view begin, std::string_view end, Visitor visit) const override {
    const rocksdb::Slice bound(end);
    rocksdb::ReadOptions options = options_;
    options.iterate_upper_bound = &bound;
    const std::unique_ptr<rocksdb::Iterator> at(
        db_.NewIterator(options, database_->FamilyOf(begin)));
    at->Seek(begin);
    while (at->Valid() && visit(at->key().ToStringView(), at->value().ToStringView())) at->Next();
    return FromRocksDb(at->status());
  }

 private:
  std::shared_ptr<RocksDbDatabase> database_;
  rocksdb::DB& db_;
  rocksdb::ReadOptions options_;
};

class RocksDbEngine final : public Engine {
 public:
  RocksDbEngine(fs::path folder, size_t cache_bytes, std::shared_ptr<RocksDbDatabase> database)
      : folder_(std::move(folder)), cache_bytes_(cache_bytes), database_(std::move(database)) {}

  ~RocksDbEngine() override {
    database_->Settle();
    database_.reset();
    if (generation_ > 0)
      PromoteLastGeneration(folder_).IgnoreError();  // else the next opening does
  }

  std::unique_ptr<const Snapshot> NewSnapshot() override {
    return std::make_unique<RocksDbSnapshot>(Current());
  }

  absl::Status Write(const Batch& batch) override {
    const std::shared_lock lock(writing_);
    WK_RETURN_IF_ERROR(unwritable_);
    absl::Status status = Current()->Write(batch);
    return absl::IsDataLoss(status)
               ? Damaged("{}; nothing can be written until `worldkeep repair`", MessageOf(status))
               : status;
  }

  absl::StatusOr<std::vector<std::string>> CheckFiles() override {
    return DamagedTables(Current()->db());
  }

  absl::StatusOr<std::vector<std::string>> Rebuild(Mend mend) override {
    const std::lock_guard lock(writing_);
    const std::shared_ptr<RocksDbDatabase> old = Current();
    WK_ASSIGN_OR_RETURN(std::vector<std::string> kept, DamagedTables(old->db()));
    if (kept.empty()) return kept;
    const fs::path keep_in = fs::path(kDamagedFolder) / std::to_string(std::time(nullptr));
    WK_RETURN_IF_ERROR(MakeFolders(folder_.parent_path() / keep_in));
    std::error_code error;
    for (std::string& name : kept) {
      fs::copy_file(Generation(folder_, generation_) / name, folder_.parent_path() / keep_in / name,
                    fs::copy_options::overwrite_existing, error);
      WK_RETURN_IF_ERROR(FileError("keep", name, error));
      name = keep_in / name;
    }

    const fs::path unfinished = folder_.string().append(kUnfinishedSuffix);
    const fs::path next = Generation(folder_, generation_ + 1);
    fs::remove_all(unfinished, error);
    absl::Status status = Copy(*old, unfinished, mend);
    if (status.ok()) fs::rename(unfinished, next, error);
    if (status.ok())
      status = error ? FileError("rename", unfinished, error) : SyncFolder(folder_.parent_path());
    auto opened = status.ok() ? RocksDbDatabase::Open(next, false, cache_bytes_) : status;
    if (!opened.ok()) {
      // It must not take the place of the database that goes on being written.
      fs::rename(next, unfinished, error);
      fs::remove_all(unfinished, error);
      if (fs::exists(next, error) || error || !SyncFolder(folder_.parent_path()).ok())
        unwritable_ = Unavailable("a repair failed half way; restart the service");
      return opened.status();
    }
    old->RemoveOnClosing();
    ++generation_;
    const std::lock_guard swapping(mutex_);
    database_ = *std::move(opened);
    return kept;
  }

  absl::Status Compact(std::string_view prefix) override {
    absl::Status status = Current()->Compact(prefix);
    return absl::IsDataLoss(status) ? Damaged("{}; run `worldkeep repair`", MessageOf(status))
                                    : status;
  }

 private:
  std::shared_ptr<RocksDbDatabase> Current() const {
    const std::lock_guard lock(mutex_);
    return database_;
  }

  absl::Status Copy(const RocksDbDatabase& from, const fs::path& folder, Mend mend) const {
    WK_ASSIGN_OR_RETURN(const auto copy, RocksDbDatabase::Open(folder, true, cache_bytes_));
    WK_ASSIGN_OR_RETURN(const std::vector<KeyRange> lost, CopyReadable(from, *copy));
    WK_ASSIGN_OR_RETURN(const Batch batch, mend(RocksDbSnapshot(copy), lost));
    WK_RETURN_IF_ERROR(copy->Write(batch));
    return copy->Flush();
  }

  fs::path folder_;
  size_t cache_bytes_;
  std::shared_mutex writing_;  // a rebuilding has it alone; it guards the next two
  int generation_ = 0;
  absl::Status unwritable_;
  mutable std::mutex mutex_;  // guards database_
  std::shared_ptr<RocksDbDatabase> database_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> OpenRocksDb(const std::filesystem::path& folder,
                                                    bool create, size_t cache_bytes) {
  if (!create) {
    WK_RETURN_IF_ERROR(PromoteLastGeneration(folder));
    std::error_code error;
    if (!fs::exists(folder / "CURRENT", error) && !error)
      return Damaged("{} is missing", (folder / "CURRENT").string());
  }
  WK_ASSIGN_OR_RETURN(auto database, RocksDbDatabase::Open(folder, create, cache_bytes));
  return std::make_unique<RocksDbEngine>(folder, cache_bytes, std::move(database));
}

}  // namespace worldkeep
