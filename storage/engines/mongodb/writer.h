// Writes batches for one term, each in a transaction that holds only while the fence has that term.
// For one thread at a time. A failure has ended the term.
#pragma once

#include <span>

#include "worldkeep/storage/engines/mongodb/lead.h"
#include "worldkeep/storage/engines/mongodb_engine.h"

namespace worldkeep::mongodb {

class Writer {
 public:
  Writer(Term& term, const MongoDbOptions& options)
      : term_(term), options_(options), client_(term.link()) {}

  // Comes first: shuts out earlier terms, and finishes or drops what they left staged.
  absl::Status Start();
  absl::Status Write(const Batch& batch);
  // A snapshot at this time has all that was written, and nothing that will be.
  ClusterTime time() const;

 private:
  using Piece = std::span<const Mutation* const>;

  absl::Status MoveFence();
  absl::Status Transact(absl::FunctionRef<absl::Status()> work);
  absl::Status TryOnce(absl::FunctionRef<absl::Status()> work);
  absl::Status Apply(Piece piece) const;
  absl::Status Stage(size_t number, Piece piece) const;
  // Applies or drops one piece. Returns whether there was one.
  absl::StatusOr<bool> TakeStaged() const;
  absl::Status FinishStaged();

  Term& term_;
  const MongoDbOptions& options_;
  Link::Client client_;
  Owned<mongoc_client_session_t> session_{nullptr, mongoc_client_session_destroy};
  Bson in_session_;
};

}  // namespace worldkeep::mongodb
