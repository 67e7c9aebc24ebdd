#include "storage/engines/rocksdb/damage.h"

#include <rocksdb/db.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/version.h>
#include <algorithm>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "storage/engines/rocksdb/shortages.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// No key is as long.
constexpr size_t kKeyBytes = 72;
constexpr size_t kCopiedAtOnce = size_t{4} << 20;

// The table files, which stay on the disk for as long as this lives.
class Tables {
 public:
  explicit Tables(rocksdb::DB& db) : db_(db) {
    db.DisableFileDeletions().PermitUncheckedError();
    db.GetLiveFilesMetaData(&files_);
  }
  Tables(const Tables&) = delete;
  ~Tables() {
#if ROCKSDB_MAJOR >= 9
    db_.EnableFileDeletions().PermitUncheckedError();
#else
    db_.EnableFileDeletions(/*force=*/false).PermitUncheckedError();  // else also for other callers
#endif
  }

  const std::vector<rocksdb::LiveFileMetaData>& files() const { return files_; }

 private:
  rocksdb::DB& db_;
  std::vector<rocksdb::LiveFileMetaData> files_;
};

rocksdb::ReadOptions Uncached() {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return options;
}

// Copies one column family.
class Copier {
 public:
  Copier(const RocksDbDatabase& from, rocksdb::ColumnFamilyHandle* family, RocksDbDatabase& to)
      : from_(from.db()), family_(family), to_(to), tables_(from_) {
    std::ranges::copy_if(tables_.files(), std::back_inserter(files_), [family](const auto& file) {
      return file.column_family_name == family->GetName();
    });
  }

  absl::StatusOr<std::vector<KeyRange>> Run() {
    std::vector<KeyRange> lost;
    for (std::string next; next != Last();) {
      const std::unique_ptr<rocksdb::Iterator> at(from_.NewIterator(Uncached(), family_));
      for (at->Seek(next); at->Valid(); at->Next()) {
        WK_RETURN_IF_ERROR(Put(at->key(), at->value()));
        next = at->key().ToString() + '\0';
      }
      if (at->status().ok()) break;
      if (!IsDamage(at->status())) return FromRocksDb(at->status());
      const KeyRange gap{next, NextBlock(next)};
      WK_RETURN_IF_ERROR(CopyFromOtherFiles(gap));
      if (lost.empty() || lost.back().end != gap.begin) lost.push_back(gap);
      next = lost.back().end = gap.end;
    }
    WK_RETURN_IF_ERROR(Flush());
    return lost;
  }

 private:
  static std::string Last() { return std::string(kKeyBytes, '\xff'); }

  absl::Status Put(const rocksdb::Slice& key, const rocksdb::Slice& value) {
    batch_.push_back({key.ToString(), value.ToString()});
    bytes_ += key.size() + value.size();
    return bytes_ < kCopiedAtOnce ? absl::OkStatus() : Flush();
  }

  absl::Status Flush() {
    bytes_ = 0;
    return to_.Fill(std::exchange(batch_, {}));
  }

  // The first key after `key` at which a block of any file begins, or a file ends. The tables'
  // indexes tell how many bytes lie between two keys, so this is the least key for which that is
  // not 0.
  std::string NextBlock(const std::string& key) {
    const auto is_beyond = [&](const std::string& candidate) {
      if (candidate <= key) return false;
      const rocksdb::Range range(key, candidate);
      uint64_t bytes = 0;
      from_.GetApproximateSizes(rocksdb::SizeApproximationOptions(), family_, &range, 1, &bytes)
          .PermitUncheckedError();
      return bytes > 0;
    };
    std::string least = Last();
    for (const rocksdb::LiveFileMetaData& file : files_) {
      if (file.largestkey >= key) least = std::min(least, file.largestkey + '\0');
    }
    std::string found = Last();
    if (!is_beyond(found)) return least;
    for (char& byte : found) {
      for (int bit = 0x80; bit > 0; bit >>= 1) {
        byte = static_cast<char>(byte ^ bit);
        if (!is_beyond(found)) byte = static_cast<char>(byte ^ bit);
      }
    }
    // That is the least of its length. Keys are shorter.
    found.erase(found.find_last_not_of('\0') + 1);
    return std::min(least, std::max(found, key + '\0'));
  }

  // A scan fails for all files once one is damaged. A key that a newer file has can still be read.
  absl::Status CopyFromOtherFiles(const KeyRange& gap) {
    std::set<std::string> keys;
    const auto add_keys = [&](std::unique_ptr<rocksdb::Iterator> at) {
      for (at->Seek(gap.begin); at->Valid() && at->key().compare(gap.end) < 0; at->Next())
        keys.insert(at->key().ToString());
      return IsDamage(at->status()) ? absl::OkStatus() : FromRocksDb(at->status());
    };
    rocksdb::ReadOptions in_memory = Uncached();
    in_memory.read_tier = rocksdb::kMemtableTier;
    WK_RETURN_IF_ERROR(
        add_keys(std::unique_ptr<rocksdb::Iterator>(from_.NewIterator(in_memory, family_))));
    for (const rocksdb::LiveFileMetaData& file : files_) {
      if (file.largestkey < gap.begin || file.smallestkey >= gap.end) continue;
      rocksdb::SstFileReader reader((rocksdb::Options()));
      const rocksdb::Status opened = reader.Open(file.db_path + file.name);
      if (IsDamage(opened)) continue;
      WK_RETURN_IF_ERROR(FromRocksDb(opened));
      WK_RETURN_IF_ERROR(
          add_keys(std::unique_ptr<rocksdb::Iterator>(reader.NewIterator(Uncached()))));
    }
    for (const std::string& key : keys) {
      std::string value;
      const rocksdb::Status status = from_.Get(Uncached(), family_, key, &value);
      if (!IsDamage(status))
        WK_RETURN_IF_ERROR(status.ok() ? Put(key, value) : FromRocksDb(status));
    }
    return absl::OkStatus();
  }

  rocksdb::DB& from_;
  rocksdb::ColumnFamilyHandle* family_;
  RocksDbDatabase& to_;
  Tables tables_;
  std::vector<rocksdb::LiveFileMetaData> files_;
  Batch batch_;
  size_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> DamagedTables(rocksdb::DB& db) {
  std::vector<std::string> names;
  const Tables tables(db);
  for (const rocksdb::LiveFileMetaData& file : tables.files()) {
    rocksdb::SstFileReader reader((rocksdb::Options()));
    rocksdb::Status status = reader.Open(file.db_path + file.name);
    if (status.ok()) status = reader.VerifyChecksum();
    if (IsDamage(status)) names.push_back(file.name.substr(file.name.rfind('/') + 1));
    if (!IsDamage(status)) WK_RETURN_IF_ERROR(FromRocksDb(status));
  }
  return names;
}

absl::StatusOr<std::vector<KeyRange>> CopyReadable(const RocksDbDatabase& from,
                                                   RocksDbDatabase& to) {
  // A flush would move keys to a file that is not listed.
  WK_RETURN_IF_ERROR(FromRocksDb(from.db().PauseBackgroundWork()));
  const absl::Cleanup resume = [&from] {
    from.db().ContinueBackgroundWork().PermitUncheckedError();
  };
  const uint64_t shortages = from.shortages().count();
  std::vector<KeyRange> all;
  for (rocksdb::ColumnFamilyHandle* family : from.families()) {
    WK_ASSIGN_OR_RETURN(const std::vector<KeyRange> lost, Copier(from, family, to).Run());
    // A key range may reach over the spaces of other families.
    for (char space = RocksDbDatabase::kLastWriteKey.front(); space <= 'Z'; ++space) {
      for (const auto& [begin, end] :
           from.FamilyOf({&space, 1}) == family ? lost : std::vector<KeyRange>()) {
        const KeyRange within{std::max(begin, std::string(1, space)),
                              std::min(end, std::string(1, static_cast<char>(space + 1)))};
        if (within.begin < within.end) all.push_back(within);
      }
    }
  }
  WK_RETURN_IF_ERROR(from.shortages().Since(shortages));
  return all;
}

}  // namespace worldkeep
