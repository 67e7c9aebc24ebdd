// Frees the versions that forks keep and can no longer read.
//
// The retention index gives a version to any fork that began while it was current. A fork only ever
// stops inheriting, so it needs the version if and only if its oldest state that can be read has
// it.
#pragma once

#include <string>

#include "storage/commit/transaction.h"

namespace worldkeep {

class ForkReview {
 public:
  // Of all that forks keep, or that one does.
  ForkReview();
  explicit ForkReview(OwnerId fork);

  // Does a bounded amount.
  absl::Status Step(Transaction& transaction);
  bool done() const { return next_ >= end_; }

 private:
  std::string next_;  // these two are keys of the retention index
  std::string end_;
};

}  // namespace worldkeep
