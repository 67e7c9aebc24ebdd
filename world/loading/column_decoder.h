// Makes holders of a stream of columns on several threads, and hands them on in their order.
#pragma once

#include <deque>
#include <vector>

#include "records/stored_object.h"
#include "util/thread_pool.h"
#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

// For one thread, on which the sink runs too.
class ColumnDecoder {
 public:
  // How many threads `pool` should have.
  static int Threads();

  ColumnDecoder(const Schema& schema, Executor& pool, const WorldStorage::ColumnSink& sink,
                std::stop_token stop)
      : schema_(schema), pool_(pool), sink_(sink), stop_(std::move(stop)) {}

  // Both fail only once a stop is requested. Finish gives the sink all that it has not had.
  absl::Status Add(StoredObject column);
  absl::Status Finish();

 private:
  using Decoded = std::vector<std::pair<ColumnPos, absl::StatusOr<Holder<ChunkStore>>>>;

  void StartBatch();
  absl::Status DeliverBatch();

  const Schema& schema_;
  Executor& pool_;
  const WorldStorage::ColumnSink& sink_;
  std::stop_token stop_;
  std::vector<StoredObject> batch_;
  size_t batch_records_ = 0;
  std::deque<Future<Decoded>> started_;
};

}  // namespace worldkeep
