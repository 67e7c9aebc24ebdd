// RocksDB's own repair puts all tables on one level, where their ages contradict each other. So
// each is made a database by itself, which tells the sequence number of each of its keys.
#include "storage/engines/rocksdb/gather_tables.h"

#include <rocksdb/utilities/debug.h>

#include "storage/engines/rocksdb/file_names.h"
#include "storage/engines/rocksdb/shortages.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

constexpr size_t kGatherCacheBytes = size_t{64} << 20;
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

// DATA_LOSS if it is damaged.
absl::Status GatherTable(const fs::path& table, const fs::path& scratch, RocksDbDatabase& ages,
                         RocksDbDatabase& to) {
  std::error_code error;
  fs::remove_all(scratch, error);
  WK_RETURN_IF_ERROR(FileError("remove", scratch, error));
  WK_RETURN_IF_ERROR(MakeFolders(scratch));
  WK_RETURN_IF_ERROR(LinkOrCopy(table, scratch / table.filename()));
  WK_RETURN_IF_ERROR(MakeDatabaseOfTables(scratch));
  if (!fs::exists(scratch / table.filename(), error)) return DataLoss("has been set aside");
  WK_ASSIGN_OR_RETURN(
      const auto alone,
      RocksDbDatabase::Open(scratch, RocksDbDatabase::Access::kCreate, kGatherCacheBytes));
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

}  // namespace

absl::StatusOr<bool> GatherTables(const fs::path& folder, const std::vector<std::string>& names,
                                  const fs::path& scratch, RocksDbDatabase& to) {
  WK_ASSIGN_OR_RETURN(
      const auto ages,
      RocksDbDatabase::Open(scratch / "ages", RocksDbDatabase::Access::kCreate, kGatherCacheBytes));
  bool whole = true;
  for (const std::string& name : names) {
    if (!IsTableName(name)) continue;
    const absl::Status status = GatherTable(folder / name, scratch / "table", *ages, to);
    if (!absl::IsDataLoss(status)) WK_RETURN_IF_ERROR(status);
    whole = whole && status.ok();
  }
  return whole;
}

}  // namespace worldkeep
