#include "storage/engines/rocksdb/last_ack_file.h"

#include <fcntl.h>
#include <xxhash.h>
#include <optional>

#include "util/backoff.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kSlotDistance = 4096;  // no sector has both

std::string Encode(uint64_t write) {
  std::string slot;
  PutLittle(slot, write);
  PutLittle(slot, XXH3_64bits(&write, sizeof(write)));
  return slot;
}

// The higher number, and the slot that has it.
absl::StatusOr<std::pair<uint64_t, size_t>> ReadSlots(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / LastAckFile::kName;
  std::error_code error;
  if (!exists(path, error) && !error) return DataLoss("{} is missing", path.string());
  WK_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  std::optional<std::pair<uint64_t, size_t>> best;
  for (const size_t slot : {0, 1}) {
    WK_ASSIGN_OR_RETURN(const std::string bytes, file.Read(slot * kSlotDistance, Encode(0).size()));
    const auto write = ByteReader(bytes).Little<uint64_t>();
    if (bytes == Encode(write) && (!best || write > best->first)) best = {write, slot};
  }
  if (!best) return DataLoss("{} is damaged", path.string());
  return *best;
}

}  // namespace

absl::Status LastAckFile::Create(const std::filesystem::path& folder) {
  std::string content = Encode(0);
  content.resize(kSlotDistance);
  return ReplaceFile(folder / kName, content + Encode(0));
}

absl::StatusOr<uint64_t> LastAckFile::Read(const std::filesystem::path& folder) {
  WK_ASSIGN_OR_RETURN(const auto best, ReadSlots(folder));
  return best.first;
}

absl::StatusOr<std::unique_ptr<LastAckFile>> LastAckFile::Open(
    const std::filesystem::path& folder) {
  WK_ASSIGN_OR_RETURN(const auto best, ReadSlots(folder));
  WK_ASSIGN_OR_RETURN(File file, File::Open(folder / kName, O_WRONLY));
  WK_RETURN_IF_ERROR(file.Sync());  // a program that was killed may not have synced it
  return std::unique_ptr<LastAckFile>(
      new LastAckFile(std::move(file), best.first, 1 - best.second));
}

LastAckFile::LastAckFile(File file, uint64_t last, size_t slot)
    : last_(last),
      file_(std::move(file)),
      synced_(last),
      slot_(slot),
      syncer_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          WaitOrStop(std::chrono::seconds(1), stop);
          Sync();
        }
      }) {}

LastAckFile::~LastAckFile() {
  syncer_ = {};
  Sync();
}

absl::Status LastAckFile::Store(uint64_t write) {
  return file_.Write(slot_ * kSlotDistance, Encode(write));
}

void LastAckFile::Note(uint64_t write) {
  if (last_.exchange(write) == write || !mutex_.TryLock()) return;
  Store(write).IgnoreError();
  mutex_.Unlock();
}

void LastAckFile::Sync() {
  const MutexLock lock(mutex_);
  const uint64_t write = last_;
  if (write == synced_ || !Store(write).ok() || !file_.Sync().ok()) return;
  synced_ = write;
  slot_ = 1 - slot_;
  if (last_ != write) Store(last_).IgnoreError();
}

}  // namespace worldkeep
