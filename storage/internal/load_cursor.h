// Reads the objects of one load, one at a time and all at one revision. For one thread at a time.
#pragma once

#include <memory>
#include <vector>

#include "worldkeep/chunks/internal/record_store.h"

namespace worldkeep {

struct Moment;

class LoadCursor {
 public:
  // Fails on a selection beyond the limits, or one that names a world that does not exist.
  static absl::StatusOr<LoadCursor> Start(std::shared_ptr<const Moment> moment,
                                          Selection selection);

  Revision revision() const;
  bool done() const { return next_ == addresses_.size(); }
  StoredObject Next();

 private:
  LoadCursor(std::shared_ptr<const Moment> moment, std::vector<Address> addresses)
      : moment_(std::move(moment)), addresses_(std::move(addresses)) {}

  std::shared_ptr<const Moment> moment_;
  std::vector<Address> addresses_;
  size_t next_ = 0;
};

}  // namespace worldkeep
