// Reads the objects of one load, one at a time and all at one revision. For one thread at a time.
#pragma once

#include <vector>

#include "storage/state/universe_state.h"

namespace worldkeep {

class LoadCursor {
 public:
  // Fails on a selection beyond the limits, or one that names a world that does not exist.
  static absl::StatusOr<LoadCursor> Start(SharedState state, Selection selection);

  // `answers` says for each target whether it was granted. For a lease that takes deliveries and
  // loads nothing, those do not count as changes.
  static LoadCursor OfClaims(SharedState state, const ClaimRequest& request,
                             std::vector<absl::Status> answers, bool takes_deliveries);

  // Has a world's private files fail with this.
  void HidePrivateFiles(absl::Status refusal) { hidden_ = std::move(refusal); }

  // Gives `sink` all the rest.
  absl::StatusOr<Revision> Drain(const std::stop_token& stop, const RecordStore::Sink& sink);

  // Whether a target was not granted.
  bool any_refused() const;

  Revision revision() const { return state_->universe.revision; }
  size_t size() const { return addresses_.size(); }
  bool done() const { return next_ == addresses_.size(); }
  // Of a column it reads only the records that are `wanted`.
  StoredObject Next(absl::FunctionRef<bool(RecordId)> wanted);

  // The cache can hold what was made of a whole column that Next gave, once for each `encoding`.
  std::optional<std::string> FindEncoded(const StoredObject& column, int encoding) const;
  void KeepEncoded(const StoredObject& column, int encoding, std::string bytes) const;

 private:
  LoadCursor(SharedState state, std::vector<Address> addresses)
      : state_(std::move(state)), addresses_(std::move(addresses)) {}

  std::string EncodedKey(const Address& column, int encoding) const;

  SharedState state_;
  std::vector<Address> addresses_;
  std::vector<absl::Status> answers_;  // empty for a load
  absl::Status hidden_;
  bool with_records_ = true;
  bool takes_deliveries_ = false;
  size_t next_ = 0;
};

}  // namespace worldkeep
