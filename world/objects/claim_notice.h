// What a lease has said about one claim, kept for the world's thread. Threads may share it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "util/mutex.h"
#include "worldkeep/chunks/claim.h"

namespace worldkeep {

class ClaimNotice : public std::enable_shared_from_this<ClaimNotice> {
 public:
  // `any` is set with each notice but that of waiting, and must outlive the lease.
  ClaimOptions Options(ClaimMode mode, std::atomic<bool>& any) {
    const auto self = shared_from_this();
    return {mode, [self] { self->waiting_ = true; },
            [self, &any](const std::string& by) { self->Set(&ClaimNotice::asked_by_, by, any); },
            [self, &any](const absl::Status& why) { self->Set(&ClaimNotice::lost_, why, any); }};
  }

  bool waiting() const { return waiting_; }
  bool any() const {
    const MutexLock lock(mutex_);
    return asked_by_ || !lost_.ok();
  }
  std::optional<std::string> TakeAsked() {
    const MutexLock lock(mutex_);
    return std::exchange(asked_by_, std::nullopt);
  }
  // OK unless it is lost.
  absl::Status lost() const {
    const MutexLock lock(mutex_);
    return lost_;
  }

 private:
  void Set(auto member, const auto& value, std::atomic<bool>& any) {
    const MutexLock lock(mutex_);
    this->*member = value;
    any = true;
  }

  std::atomic<bool> waiting_ = false;
  mutable Mutex mutex_;
  std::optional<std::string> asked_by_ ABSL_GUARDED_BY(mutex_);
  absl::Status lost_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
