#include "storage/engines/rocksdb/log_check.h"

#include <fcntl.h>
#include <rocksdb/wal_filter.h>
#include <algorithm>

#include "storage/engines/rocksdb/framing.h"
#include "storage/engines/rocksdb/last_ack_file.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kLogCacheBytes = size_t{8} << 20;

// The first mutation of each write is its number.
class Decoder final : public rocksdb::WriteBatch::Handler {
 public:
  Decoder(LoggedWrite& write, bool whole) : write_(write), whole_(whole) {}

  rocksdb::Status PutCF(uint32_t /*family*/, const rocksdb::Slice& key,
                        const rocksdb::Slice& value) override {
    if (key.ToStringView() == RocksDbDatabase::kLastWriteKey) {
      write_.number = ByteReader(value.ToStringView()).Little<uint64_t>();
    } else {
      write_.batch.push_back({key.ToString(), value.ToString()});
    }
    return rocksdb::Status::OK();
  }
  rocksdb::Status DeleteCF(uint32_t /*family*/, const rocksdb::Slice& key) override {
    write_.batch.push_back({key.ToString(), std::nullopt});
    return rocksdb::Status::OK();
  }
  bool Continue() override { return whole_ || write_.number == 0; }

 private:
  LoggedWrite& write_;
  bool whole_;
};

class Collector final : public rocksdb::WalFilter {
 public:
  Collector(std::vector<LoggedWrite>& writes, bool whole) : writes_(writes), whole_(whole) {}

  const char* Name() const override { return "worldkeep"; }
  WalProcessingOption LogRecord(const rocksdb::WriteBatch& batch, rocksdb::WriteBatch* /*changed*/,
                                bool* /*is_changed*/) const override {
    LoggedWrite write;
    Decoder decoder(write, whole_);
    if (batch.Iterate(&decoder).ok() && write.number != 0) writes_.push_back(std::move(write));
    return WalProcessingOption::kIgnoreCurrentRecord;
  }

 private:
  std::vector<LoggedWrite>& writes_;
  bool whole_;
};

// A power loss can garble the last change to RocksDB's list of its files, and it then refuses to
// open. It takes a list that is merely cut short, so this says where to cut.
struct ManifestEnd {
  std::filesystem::path path;
  std::vector<uint64_t> cuts;  // where its last few records begin, the last first
};

absl::StatusOr<ManifestEnd> FindManifestEnd(const std::filesystem::path& folder) {
  constexpr size_t kMostCuts = 32;  // more records than one change has
  using framing::kBlockBytes, framing::kHeaderBytes;
  WK_ASSIGN_OR_RETURN(const File current, File::Open(folder / "CURRENT", O_RDONLY));
  WK_ASSIGN_OR_RETURN(const std::string name, current.Read(0, 64));
  ManifestEnd end{folder / std::filesystem::path(name.substr(0, name.find('\n'))).filename(), {}};
  WK_ASSIGN_OR_RETURN(const File file, File::Open(end.path, O_RDONLY));
  WK_ASSIGN_OR_RETURN(const std::string bytes, file.Read(0, SIZE_MAX));
  for (size_t at = 0; at + kHeaderBytes <= bytes.size();) {
    end.cuts.push_back(at);
    const auto type = static_cast<uint8_t>(bytes[at + framing::kTypeAt]);
    if (type == 0 || type > framing::kLastType) break;
    at += framing::RecordBytes(&bytes[at]);
    if (const size_t left = kBlockBytes - at % kBlockBytes; left < kHeaderBytes) at += left;
  }
  std::ranges::reverse(end.cuts);
  end.cuts.resize(std::min(end.cuts.size(), kMostCuts));
  return end;
}

absl::StatusOr<uint64_t> CheckWith(const std::filesystem::path& folder, uint64_t manifest_bytes) {
  WK_ASSIGN_OR_RETURN(const LogReading log,
                      ReadLog(folder, RocksDbDatabase::Access::kRead, manifest_bytes));
  WK_ASSIGN_OR_RETURN(uint64_t last, LastAckFile::Read(folder));
  WK_ASSIGN_OR_RETURN(const uint64_t flushed, log.tables->ReadLastWrite());
  // No write begins before the one before it is durable.
  if (!log.writes.empty()) last = std::max(last, log.writes.back().number);
  const uint64_t reach = log.Reach(flushed);
  if (reach >= last) return reach;
  return DataLoss(
      "the log in {} is damaged, cut short or missing: of {} writes it has only the first {}",
      folder.string(), last, reach);
}

}  // namespace

uint64_t LogReading::Reach(uint64_t flushed) const {
  for (const LoggedWrite& write : writes) flushed += write.number == flushed + 1 ? 1 : 0;
  return flushed;
}

absl::StatusOr<LogReading> ReadLog(const std::filesystem::path& folder,
                                   RocksDbDatabase::Access access, uint64_t manifest_bytes) {
  LogReading reading;
  Collector collector(reading.writes, access == RocksDbDatabase::Access::kSalvage);
  WK_ASSIGN_OR_RETURN(reading.tables, RocksDbDatabase::Open(folder, access, kLogCacheBytes,
                                                            &collector, manifest_bytes));
  return reading;
}

absl::StatusOr<uint64_t> CheckLog(const std::filesystem::path& folder) {
  absl::StatusOr<uint64_t> last = CheckWith(folder, UINT64_MAX);
  if (!absl::IsDataLoss(last.status())) return last;
  const absl::StatusOr<ManifestEnd> found = FindManifestEnd(folder);
  if (IsTransient(found.status())) return found.status();
  const ManifestEnd end = found.value_or(ManifestEnd());
  for (const uint64_t cut : end.cuts) {
    absl::StatusOr<uint64_t> without = CheckWith(folder, cut);
    if (absl::IsDataLoss(without.status())) continue;
    std::error_code error;
    if (without.ok()) resize_file(end.path, cut, error);
    WK_RETURN_IF_ERROR(FileError("shorten", end.path, error));
    return without;
  }
  return last;
}

}  // namespace worldkeep
