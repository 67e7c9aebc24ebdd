#include "world/loading/column_decoder.h"

#include <algorithm>

namespace worldkeep {
namespace {

// A few ordinary columns: enough to be worth waking a thread. A tall one is a batch by itself.
constexpr size_t kBatchRecords = 40;

}  // namespace

int ColumnDecoder::Threads() {
  static const unsigned kCores = std::thread::hardware_concurrency();
  return static_cast<int>(std::clamp(kCores, 1U, 4U));
}

absl::Status ColumnDecoder::Add(StoredObject column) {
  batch_records_ += 1 + column.records.size();
  batch_.push_back(std::move(column));
  if (batch_records_ < kBatchRecords) return absl::OkStatus();
  StartBatch();
  while (!started_.empty() && (std::ssize(started_) > Threads() + 1 || started_.front().ready()))
    WK_RETURN_IF_ERROR(DeliverBatch());
  return absl::OkStatus();
}

absl::Status ColumnDecoder::Finish() {
  if (!batch_.empty()) StartBatch();
  while (!started_.empty()) WK_RETURN_IF_ERROR(DeliverBatch());
  return absl::OkStatus();
}

void ColumnDecoder::StartBatch() {
  batch_records_ = 0;
  started_.push_back(RunOn<Decoded>(pool_, [&schema = schema_, batch = std::exchange(batch_, {})] {
    Decoded decoded;
    decoded.reserve(batch.size());
    for (const StoredObject& each : batch)
      decoded.emplace_back(each.address.column, each.ToColumn(schema));
    return absl::StatusOr<Decoded>(std::move(decoded));
  }));
}

absl::Status ColumnDecoder::DeliverBatch() {
  Decoded decoded = *started_.front().Get();
  started_.pop_front();
  for (auto& [position, holder] : decoded) {
    if (stop_.stop_requested()) return absl::CancelledError("the load was cancelled");
    sink_(position, std::move(holder));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
