// Writes one batch of a World. It blocks, and shares nothing with the world's thread.
//
// Each commit takes some groups of changes, and gives each column that they concern the entities
// that it has stored, less those that leave in this commit and with those that come. So a batch can
// be divided between any two groups, however many entities have crossed between columns.
#pragma once

#include <stop_token>

#include "world/leases/lease_client.h"
#include "world/saving/save_batch.h"

namespace worldkeep {

struct BatchStorage {
  LeaseClient& lease;
  RecordStore& records;
  const Schema& schema;
  std::stop_token give_up;
  ProblemSink report;
};

// Makes as few commits as the limits allow, and halves what is refused until each group has its own
// outcome. A transient fault is reported once, and retried until `give_up`.
void WriteSaveBatch(const BatchStorage& storage, SaveBatch& batch);

}  // namespace worldkeep
