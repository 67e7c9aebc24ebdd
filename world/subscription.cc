#include "worldkeep/chunks/subscription.h"

#include <set>

#include "records/record_store.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/mutex.h"
#include "util/thread_pool.h"

namespace worldkeep {
namespace {

// Runs `stream` until it fails for good, and returns that. It is OK if it was stopped. The stream
// sets its argument to 0 whenever it gets something.
absl::Status KeepOpen(const std::stop_token& stop, absl::FunctionRef<absl::Status(int&)> stream) {
  for (int failures = 0;;) {
    absl::Status status = stream(failures);
    if (stop.stop_requested()) return absl::OkStatus();
    if (!IsTransient(status)) return status;
    WaitOrStop(Backoff(++failures), stop);
  }
}

}  // namespace

class ViewSubscription::Impl {
 public:
  Impl(std::shared_ptr<RecordStore> records, const Schema& schema, std::string world, ViewSink sink)
      : records_(std::move(records)),
        schema_(schema),
        sink_(std::move(sink)),
        latest_{std::move(world)} {}

  void SetViews(std::vector<ColumnView> views) {
    const MutexLock lock(mutex_);
    latest_.views = std::move(views);
    ++latest_.number;
    if (!std::exchange(unsent_, true)) sender_.Execute([this] { Send(nullptr, {}); });
  }

 private:
  struct Copy {
    StoredObject object;
    Heights heights;
  };

  // Sends the latest views, after making `fresh` the stream if there is one.
  void Send(std::shared_ptr<ViewStream> fresh, std::vector<HeldColumn> have) {
    const MutexLock sending(stream_mutex_);
    if (fresh) stream_ = std::move(fresh);
    MutexLock lock(mutex_);
    ViewRequest request = latest_;
    unsent_ = false;
    lock.Unlock();
    request.have = std::move(have);
    if (stream_) stream_->Move(std::move(request));
  }

  absl::Status Read(const std::stop_token& stop, int& failures) {
    std::vector<HeldColumn> have;
    for (const auto& [position, copy] : copies_) {
      const absl::Status& status = copy.object.status;
      const bool known = status.ok() || absl::IsNotFound(status);
      have.push_back({position, known ? copy.object.revision : kImpossibleRevision, copy.heights});
    }
    const std::shared_ptr<ViewStream> stream = records_->WatchViews(stop);
    Send(stream, std::move(have));
    for (;; failures = 0) {
      WK_ASSIGN_OR_RETURN(ViewBatch batch, stream->Next());
      for (const ColumnPos position : batch.unloaded) {
        copies_.erase(position);
        Touch(position);
      }
      for (ColumnUpdate& column : batch.columns) WK_RETURN_IF_ERROR(Apply(std::move(column)));
      if (batch.mark) Deliver(*batch.mark);
    }
  }

  void Touch(ColumnPos position) {
    if (is_touched_.insert(position).second) touched_.push_back(position);
  }

  absl::Status Apply(ColumnUpdate update) {
    Touch(update.object.address.column);
    Copy& copy = copies_[update.object.address.column];
    for (const Record& kept : update.kept) {
      const auto old = std::ranges::find(copy.object.records, kept.id, &Record::id);
      if (old == copy.object.records.end())
        return absl::InternalError("the stream skipped a record");
      update.object.records.push_back(std::move(*old));
    }
    copy = {std::move(update.object), update.heights};
    return absl::OkStatus();
  }

  absl::StatusOr<Holder<ChunkStore>> Decode(const Copy& copy) const {
    if (copy.heights == Heights()) return copy.object.ToColumn(schema_);
    WK_ASSIGN_OR_RETURN(Document column, UnpackHeights(copy.object, copy.heights));
    return Holder<ChunkStore>::Decode(schema_.chunks(), std::move(column));
  }

  void Deliver(const ViewMark& mark) {
    ViewUpdate update{mark.revision};
    is_touched_.clear();
    for (const ColumnPos position : std::exchange(touched_, {})) {
      const auto copy = copies_.find(position);
      if (copy == copies_.end()) {
        update.unloaded.push_back(position);
      } else {
        update.columns.emplace_back(position, Decode(copy->second));
      }
    }
    MutexLock lock(mutex_);
    update.complete = mark.request == latest_.number && mark.pending == 0;
    lock.Unlock();
    sink_(std::move(update));
  }

  std::shared_ptr<RecordStore> records_;
  const Schema& schema_;
  ViewSink sink_;

  Mutex mutex_;
  ViewRequest latest_ ABSL_GUARDED_BY(mutex_);
  bool unsent_ ABSL_GUARDED_BY(mutex_) = false;
  Mutex stream_mutex_;  // held while sending
  std::shared_ptr<ViewStream> stream_ ABSL_GUARDED_BY(stream_mutex_);

  // The reader's.
  std::map<ColumnPos, Copy> copies_;
  std::vector<ColumnPos> touched_;  // since the last mark
  std::set<ColumnPos> is_touched_;

  ThreadPool sender_{1};
  std::jthread reader_{[this](const std::stop_token& stop) {
    const absl::Status end = KeepOpen(stop, [&](int& failures) { return Read(stop, failures); });
    if (!end.ok()) sink_(end);
  }};
};

ViewSubscription::ViewSubscription(std::shared_ptr<RecordStore> records, const Schema& schema,
                                   std::string world, ViewSink sink)
    : impl_(std::make_unique<Impl>(std::move(records), schema, std::move(world), std::move(sink))) {
}

ViewSubscription::~ViewSubscription() = default;

absl::Status ViewSubscription::SetViews(std::vector<ColumnView> views) {
  WK_RETURN_IF_ERROR(CheckViews(views));
  impl_->SetViews(std::move(views));
  return absl::OkStatus();
}

TickingSubscription::TickingSubscription(std::shared_ptr<RecordStore> records, TickingQuery query,
                                         TickingSink sink)
    : thread_([records = std::move(records), query = std::move(query),
               sink = std::move(sink)](const std::stop_token& stop) mutable {
        const absl::Status end = KeepOpen(stop, [&](int& failures) {
          return records->WatchTicking(TickingQuery(query), stop, [&](TickingUpdate update) {
            failures = 0;
            if (update.afresh || update.mark) query.resume = update.mark.value_or(Revision());
            sink(std::move(update));
            return absl::OkStatus();
          });
        });
        if (!end.ok()) sink(end);
      }) {}

}  // namespace worldkeep
