// The driver, in C++. A failure is UNAVAILABLE if it is transient, OUT_OF_RANGE for a snapshot that
// MongoDB no longer has, and FAILED_PRECONDITION if it takes an operator.
#pragma once

#include <mongoc/mongoc.h>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace worldkeep::mongodb {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Seconds in the high half, and a count in the low.
using ClusterTime = uint64_t;

class Bson {
 public:
  Bson() : bson_(bson_new(), bson_destroy) {}
  explicit Bson(const bson_t& other) : bson_(bson_copy(&other), bson_destroy) {}
  Bson(const Bson& other) : Bson(*other.get()) {}
  Bson(Bson&&) = default;
  Bson& operator=(Bson&&) = default;

  // Each appends a field.
  Bson& Text(const char* key, std::string_view text);
  Bson& Binary(const char* key, std::string_view bytes);
  Bson& Int(const char* key, int64_t number);
  Bson& Flag(const char* key, bool value = true);
  Bson& Time(const char* key, ClusterTime time);
  Bson& Doc(const char* key, const Bson& document);
  Bson& Texts(const char* key, const std::vector<std::string>& texts);
  Bson& List(const char* key, const std::vector<Bson>& documents);

  bson_t* get() const { return bson_.get(); }

 private:
  Owned<_bson_t> bson_;  // the typedef has an attribute that no template takes
};

// What is at a dotted path; empty or 0 if that is missing or of another type.
std::string_view TextAt(const bson_t& document, const char* path);
std::string_view BinaryAt(const bson_t& document, const char* path);
int64_t IntAt(const bson_t& document, const char* path);
ClusterTime TimeAt(const bson_t& document, const char* path);
std::optional<Bson> DocAt(const bson_t& document, const char* path);

// A pool of clients of one database, all with the same timeout. Threads may share it.
class Connection {
 public:
  // Takes a document, and returns whether to go on.
  using Visitor = absl::FunctionRef<bool(const _bson_t&)>;

  // One thread at a time uses it, and the connection outlives it.
  class Client {
   public:
    explicit Client(Connection& connection);
    Client(const Client&) = delete;
    ~Client();

    // `options` may name a session.
    absl::StatusOr<Bson> Run(const Bson& command, const Bson& options = Bson()) const;
    absl::StatusOr<Bson> RunAsAdmin(const Bson& command) const;
    // Returns once a majority has the write in its journal.
    absl::StatusOr<Bson> RunDurably(Bson command) const;
    // Runs a `find` command on the snapshot of that time.
    absl::Status FindAt(ClusterTime time, Bson find, Visitor visit) const;
    absl::StatusOr<std::optional<Bson>> FindOne(const char* collection, const Bson& filter,
                                                Bson options = Bson()) const;

    mongoc_client_t* get() const { return client_; }

   private:
    absl::StatusOr<Bson> RunIn(const char* database, const Bson& command,
                               const Bson& options) const;
    // It destroys the cursor.
    absl::Status Drain(mongoc_cursor_t* cursor, Visitor visit) const;

    Connection& connection_;
    mongoc_client_t* client_;
  };

  // It does not connect yet. A server that falls silent is given up well within `lease`.
  static absl::StatusOr<std::shared_ptr<Connection>> Open(const std::string& address,
                                                          std::chrono::milliseconds lease);
  // To the same database, with a pool of its own.
  absl::StatusOr<std::shared_ptr<Connection>> WithTimeout(std::chrono::milliseconds timeout) const;

  const std::string& database() const;
  // How long a call waits for its answer.
  std::chrono::milliseconds timeout() const { return timeout_; }

  absl::Status Failure(const bson_error_t& error) const;
  // A router refuses to read at a time of which it has not heard. From now on reads tell it of this
  // one, which is as MongoDB signed it, on all connections to the database.
  void AdvanceClusterTime(const bson_t& cluster_time);

 private:
  struct Shared;

  Connection(std::shared_ptr<Shared> shared, Owned<mongoc_client_pool_t> pool,
             std::chrono::milliseconds timeout)
      : shared_(std::move(shared)), pool_(std::move(pool)), timeout_(timeout) {}

  static absl::StatusOr<std::shared_ptr<Connection>> Make(std::shared_ptr<Shared> shared,
                                                          std::chrono::milliseconds timeout);

  std::shared_ptr<Shared> shared_;
  Owned<mongoc_client_pool_t> pool_;
  std::chrono::milliseconds timeout_;
};

}  // namespace worldkeep::mongodb
