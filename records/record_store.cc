#include "records/record_store.h"

#include <algorithm>

#include "util/errors.h"

namespace worldkeep {

void CommitSize::Add(const Write& write) {
  const std::vector<Record>& given = write.patch ? write.patch->put : write.records;
  records += std::max<size_t>(write.delivery ? write.delivery->size() : given.size(), 1);
  for (const Record& record : given) bytes += record.payload.size();
}

absl::Status CommitSize::Check(bool large) const {
  const size_t most_bytes = large ? kMaxLargeCommitBytes : kMaxCommitBytes;
  const size_t most_records = large ? kMaxLargeCommitRecords : kMaxCommitRecords;
  if (bytes > most_bytes) {
    return Invalid("{} bytes are beyond the limit of {} MiB packed for a commit", bytes,
                   most_bytes >> 20);
  }
  if (records > most_records)
    return Invalid("{} records are beyond the limit of {} for a commit", records, most_records);
  return absl::OkStatus();
}

}  // namespace worldkeep
