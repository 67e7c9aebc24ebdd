#include "worldkeep/chunks/internal/record_store.h"

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {

void CommitSize::Add(const Write& write) {
  records += std::max<size_t>(write.records.size(), 1);
  for (const Record& record : write.records) bytes += record.payload.size();
}

absl::Status CommitSize::Check() const {
  if (bytes > kMaxCommitBytes) {
    return Invalid("{} bytes are beyond the limit of {} MiB packed for a commit", bytes,
                   kMaxCommitBytes >> 20);
  }
  if (records > kMaxCommitRecords) {
    return Invalid("{} records are beyond the limit of {} for a commit", records,
                   kMaxCommitRecords);
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
