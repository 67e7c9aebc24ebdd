// Writes batches for one term, each in a transaction that holds only while the fence has that term.
// For one thread at a time. A failure ends the term, and is UNAVAILABLE unless it is permanent
// and nothing was written.
#pragma once

#include <span>
#include <thread>

#include "storage/engines/mongodb/election.h"
#include "storage/engines/mongodb_engine.h"

namespace worldkeep::mongodb {

class Writer {
 public:
  Writer(Term& term, const MongoDbOptions& options) : term_(term), options_(options) {}

  // Comes first: shuts out earlier terms, and finishes or drops what they left staged.
  absl::Status Start();
  absl::Status Write(const Batch& batch);
  // A snapshot at this time has all that was written, and nothing that will be.
  ClusterTime time() const;

 private:
  using Piece = std::span<const Mutation* const>;

  struct Session {
    explicit Session(std::shared_ptr<Connection> on)
        : connection(std::move(on)), client(*connection) {}

    std::shared_ptr<Connection> connection;
    Connection::Client client;
    Owned<mongoc_client_session_t> handle{nullptr, mongoc_client_session_destroy};
    Bson options;  // which put a command in it
    Bson id;
    bool has_fence = false;
  };

  // Ensures a session on that connection, which has the fence and no transaction.
  absl::Status Prepare(const std::shared_ptr<Connection>& connection);
  absl::Status MoveFence();
  absl::StatusOr<Bson> Run(const Bson& command) const;
  absl::Status Transact(Work weight, absl::FunctionRef<absl::Status()> work);
  absl::Status TryOnce(absl::FunctionRef<absl::Status()> work);
  absl::Status Apply(Piece piece) const;
  absl::Status Stage(size_t number, Piece piece) const;
  // Applies or drops one piece. Returns whether there was one.
  absl::StatusOr<bool> TakeStaged() const;
  // `weight` is that of the first transaction. Any further ones are heavy.
  absl::Status FinishStaged(Work weight);

  Term& term_;
  const MongoDbOptions& options_;
  std::unique_ptr<Session> session_;
  absl::Status ended_;
  bool has_tried_commit_ = false;  // for this batch
  std::jthread closer_;            // of the session before, which may wait for a silent server
};

}  // namespace worldkeep::mongodb
