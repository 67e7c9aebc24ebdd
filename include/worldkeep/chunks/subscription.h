// The running streams of a WorldStorage. Each reconnects and resumes by itself, calls its sink on a
// thread of its own, and waits while the sink runs. It ends with its object, which must not be
// destroyed by its own sink.
#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "worldkeep/chunks/schema.h"
#include "worldkeep/chunks/streams.h"

namespace worldkeep {

class RecordStore;

// With this applied, the reader's columns are those of `revision`.
struct ViewUpdate {
  Revision revision;
  std::vector<ColumnPos> unloaded{};
  // Each that is new or has changed, nearest first, or why there is none, as for a load. One that
  // lacks some heights has no revision, so that it cannot be saved over the whole.
  std::vector<std::pair<ColumnPos, absl::StatusOr<Holder<ChunkStore>>>> columns{};
  // Whether every column of the latest views has come.
  bool complete = false;
};

// A failure is the last call of a sink.
using ViewSink = std::function<void(absl::StatusOr<ViewUpdate>)>;
using TickingSink = std::function<void(absl::StatusOr<TickingUpdate>)>;

class ViewSubscription {
 public:
  ~ViewSubscription();

  // Any thread. Replaces all of the views.
  absl::Status SetViews(std::vector<ColumnView> views);

 private:
  friend class WorldStorage;
  class Impl;

  ViewSubscription(std::shared_ptr<RecordStore> records, const Schema& schema, std::string world,
                   ViewSink sink);

  std::unique_ptr<Impl> impl_;
};

class TickingSubscription {
 private:
  friend class WorldStorage;

  TickingSubscription(std::shared_ptr<RecordStore> records, TickingQuery query, TickingSink sink);

  std::jthread thread_;
};

}  // namespace worldkeep
