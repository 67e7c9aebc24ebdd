// SalvageRocksDb: reading a database that does not open.
#include <rocksdb/utilities/debug.h>
#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "storage/engines/rocksdb/damage.h"
#include "storage/engines/rocksdb/file_names.h"
#include "storage/engines/rocksdb/generations.h"
#include "storage/engines/rocksdb/last_ack_file.h"
#include "storage/engines/rocksdb/log_check.h"
#include "storage/engines/rocksdb/shortages.h"
#include "storage/engines/rocksdb_engine.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;
using Access = RocksDbDatabase::Access;

constexpr size_t kSalvageCacheBytes = size_t{64} << 20;
constexpr size_t kKeysAtOnce = 1024;
constexpr int kValueType = 1;  // any other that we write is a deletion

// `ages` has the sequence number of each value in `to`.
absl::Status KeepNewer(std::vector<rocksdb::KeyVersion>& versions, RocksDbDatabase& ages,
                       RocksDbDatabase& to) {
  for (rocksdb::KeyVersion& version : versions) {
    std::string age;
    const rocksdb::Status known =
        ages.db().Get({}, ages.FamilyOf(version.user_key), version.user_key, &age);
    if (!known.IsNotFound()) WK_RETURN_IF_ERROR(FromRocksDb(known));
    if (version.sequence < ByteReader(age).Little<uint64_t>()) continue;
    age.clear();
    PutLittle(age, version.sequence);
    WK_RETURN_IF_ERROR(ages.Fill({{version.user_key, age}}));
    WK_RETURN_IF_ERROR(to.Fill(
        {{version.user_key,
          version.type == kValueType ? std::optional(std::move(version.value)) : std::nullopt}}));
  }
  return absl::OkStatus();
}

absl::Status MakeDatabaseOfTables(const fs::path& folder) {
  const auto shortages = std::make_shared<RocksDbShortages>();
  const std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(shortages);
  rocksdb::Options options;
  options.env = env.get();
  const rocksdb::Status status = rocksdb::RepairDB(folder, options);
  WK_RETURN_IF_ERROR(shortages->Since(0));
  return FromRocksDb(status);
}

// RocksDB's own repair puts all tables on one level, where their ages contradict each other. So
// each is made a database by itself, which tells the sequence number of each of its keys. DATA_LOSS
// if it is damaged.
absl::Status GatherTable(const fs::path& table, const fs::path& scratch, RocksDbDatabase& ages,
                         RocksDbDatabase& to) {
  std::error_code error;
  fs::remove_all(scratch, error);
  WK_RETURN_IF_ERROR(FileError("remove", scratch, error));
  WK_RETURN_IF_ERROR(MakeFolders(scratch));
  WK_RETURN_IF_ERROR(LinkOrCopy(table, scratch / table.filename()));
  WK_RETURN_IF_ERROR(MakeDatabaseOfTables(scratch));
  if (!fs::exists(scratch / table.filename(), error)) return DataLoss("has been set aside");
  WK_ASSIGN_OR_RETURN(const auto alone,
                      RocksDbDatabase::Open(scratch, Access::kCreate, kSalvageCacheBytes));
  // No key is as long. An empty end means none only before RocksDB 10.1.
  const std::string end(128, '\xff');
  size_t count = 0;
  for (rocksdb::ColumnFamilyHandle* family : alone->families()) {
    std::vector<rocksdb::KeyVersion> versions;
    for (std::string next;; next = versions.back().user_key + '\0') {
      WK_RETURN_IF_ERROR(FromRocksDb(
          rocksdb::GetAllKeyVersions(&alone->db(), family, next, end, kKeysAtOnce, &versions)));
      if (versions.empty()) break;
      count += versions.size();
      WK_RETURN_IF_ERROR(KeepNewer(versions, ages, to));
    }
  }
  WK_RETURN_IF_ERROR(alone->shortages().Since(0));
  std::vector<rocksdb::LiveFileMetaData> listed;
  alone->db().GetLiveFilesMetaData(&listed);
  if (count == 0 && !listed.empty())
    return FailedPrecondition("RocksDB gives no key of {}, which has some; nothing was changed",
                              table.string());
  return absl::OkStatus();
}

// Gives `to` the newest value of each key in the tables among `names`, without the manifest that
// lists them. Returns whether it could read them all.
absl::StatusOr<bool> GatherTables(const fs::path& folder, const std::vector<std::string>& names,
                                  const fs::path& scratch, RocksDbDatabase& to) {
  WK_ASSIGN_OR_RETURN(const auto ages,
                      RocksDbDatabase::Open(scratch / "ages", Access::kCreate, kSalvageCacheBytes));
  bool whole = true;
  for (const std::string& name : names) {
    if (!IsTableName(name)) continue;
    const absl::Status status = GatherTable(folder / name, scratch / "table", *ages, to);
    if (!absl::IsDataLoss(status)) WK_RETURN_IF_ERROR(status);
    whole = whole && status.ok();
  }
  return whole;
}

struct TableCounts {
  size_t missing = 0;
  size_t unlisted = 0;
};

TableCounts CountTables(rocksdb::DB& db, const std::vector<std::string>& names) {
  std::vector<rocksdb::LiveFileMetaData> listed;
  db.GetLiveFilesMetaData(&listed);
  const size_t present = std::ranges::count_if(listed, [&names](const auto& table) {
    return std::ranges::binary_search(names, fs::path(table.name).filename().string());
  });
  return {listed.size() - present, std::ranges::count_if(names, IsTableName) - present};
}

// The log alone, through an empty database.
absl::StatusOr<LogReading> ReadBareLog(const fs::path& folder,
                                       const std::vector<std::string>& names,
                                       const fs::path& scratch) {
  WK_RETURN_IF_ERROR(RocksDbDatabase::Open(scratch, Access::kCreate, kSalvageCacheBytes).status());
  constexpr int kBeyondItsOwn = 100'000;
  std::vector<std::string> logs;
  std::ranges::copy_if(names, std::back_inserter(logs), IsLogName);
  std::ranges::stable_sort(logs, {}, [](const std::string& name) { return name.size(); });
  for (size_t i = 0; i < logs.size(); ++i)
    WK_RETURN_IF_ERROR(
        LinkOrCopy(folder / logs[i], scratch / fmt::format("{}.log", kBeyondItsOwn + i)));
  return ReadLog(scratch, Access::kSalvage);
}

// Only as far as no write is missing, since each builds on those before it.
absl::Status Replay(LogReading& log, std::optional<uint64_t> acknowledged, RocksDbDatabase& copy,
                    DamageReport& damage) {
  WK_ASSIGN_OR_RETURN(uint64_t reach, copy.ReadLastWrite());
  const bool count_is_lost =
      damage.tables_lost || std::ranges::any_of(damage.lost, [](const KeyRange& range) {
        return range.begin <= RocksDbDatabase::kLastWriteKey;
      });
  if (!log.writes.empty()) {
    const uint64_t start = log.writes.front().number - 1;
    // Tables that no manifest lists may be a part of a flush.
    if (start > reach ? count_is_lost : log.Reach(start) >= reach) reach = start;
  }
  uint64_t last = acknowledged.value_or(0);
  for (LoggedWrite& write : log.writes) {
    last = std::max(last, write.number);
    if (write.number > reach + 1)
      std::ranges::move(write.batch, std::back_inserter(damage.dropped));
    if (write.number != reach + 1) continue;
    WK_RETURN_IF_ERROR(copy.Fill(write.batch));
    ++reach;
  }
  damage.end_unknown = !acknowledged || (count_is_lost && log.writes.empty());
  if (!count_is_lost || !log.writes.empty()) damage.writes_lost = last - std::min(last, reach);
  return absl::OkStatus();
}

absl::StatusOr<DamageReport> CopyDamaged(const fs::path& folder,
                                         const std::vector<std::string>& names,
                                         const fs::path& scratch, RocksDbDatabase& copy) {
  const absl::StatusOr<uint64_t> acknowledged = LastAckFile::Read(folder);
  absl::StatusOr<LogReading> log = ReadLog(folder, Access::kSalvage);
  for (const absl::Status& status : {acknowledged.status(), log.status()}) {
    if (!absl::IsDataLoss(status)) WK_RETURN_IF_ERROR(status);
  }
  DamageReport damage;
  // A manifest that is cut short still opens, and lists the tables of an earlier time.
  const TableCounts tables = log.ok() ? CountTables(log->tables->db(), names) : TableCounts();
  const bool outdated =
      tables.unlisted > 0 &&
      (tables.missing > 0 ||
       log->Reach(log->tables->ReadLastWrite().value_or(0)) < acknowledged.value_or(0));
  if (log.ok()) WK_RETURN_IF_ERROR(log->tables->shortages().Since(0));
  if (log.ok() && !outdated) {
    WK_ASSIGN_OR_RETURN(damage.lost, CopyReadable(*log->tables, copy));
  } else {
    WK_ASSIGN_OR_RETURN(const bool whole, GatherTables(folder, names, scratch, copy));
    damage.unlisted = true;
    damage.tables_lost = !whole || tables.missing > 0;
    log = ReadBareLog(folder, names, scratch / "log");
    WK_RETURN_IF_ERROR(log.status());
  }
  WK_RETURN_IF_ERROR(
      Replay(*log, acknowledged.ok() ? std::optional(*acknowledged) : std::nullopt, copy, damage));
  return damage;
}

}  // namespace

absl::StatusOr<std::string> SalvageRocksDb(
    const fs::path& folder, bool dry_run,
    absl::FunctionRef<absl::StatusOr<Batch>(const EngineSnapshot&, const DamageReport&)> repair) {
  WK_RETURN_IF_ERROR(PromoteLastGeneration(folder));
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> names, FileNames(folder));
  const fs::path scratch = folder.string().append(kUnfinishedSuffix);
  std::error_code error;
  fs::remove_all(scratch, error);
  WK_RETURN_IF_ERROR(FileError("remove", scratch, error));
  const absl::Cleanup clean_up = [&] { fs::remove_all(scratch, error); };
  WK_RETURN_IF_ERROR(MakeFolders(scratch));
  {
    WK_ASSIGN_OR_RETURN(const auto copy, RocksDbDatabase::Open(scratch / "copy", Access::kCreate,
                                                               kSalvageCacheBytes));
    WK_ASSIGN_OR_RETURN(const DamageReport damage, CopyDamaged(folder, names, scratch, *copy));
    WK_ASSIGN_OR_RETURN(const Batch batch, repair(RocksDbSnapshot(copy), damage));
    WK_RETURN_IF_ERROR(copy->Write(batch));
    WK_RETURN_IF_ERROR(copy->Flush());
  }
  if (dry_run) return "";
  WK_ASSIGN_OR_RETURN(const fs::path kept, KeepDamagedFiles(folder, names));
  fs::rename(scratch / "copy", Generation(folder, 1), error);
  WK_RETURN_IF_ERROR(FileError("create", Generation(folder, 1), error));
  WK_RETURN_IF_ERROR(SyncFolder(folder.parent_path()));
  WK_RETURN_IF_ERROR(PromoteLastGeneration(folder));
  return kept.string();
}

}  // namespace worldkeep
