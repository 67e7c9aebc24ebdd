// A command's way to a universe. It is always a client of the service: with --data or --engine,
// of one that runs in this process, unless a service has that data directory.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/remote_store.h"

namespace worldkeep {
class DataDirectory;
class Server;
class TemporaryFolder;
class Universe;
struct ClusterOptions;
struct ServerOptions;
}  // namespace worldkeep

namespace worldkeep::cli {

struct Target {
  Target();

  std::optional<std::string> data;
  std::optional<std::string> server;
  std::optional<std::string> engine;
  size_t cache_bytes;
  std::optional<std::string> token_file;
  bool tls = false;
  std::optional<std::string> tls_ca;

  std::string directory() const { return data.value_or("./worldkeep-data"); }
  // Of one that has an engine.
  ClusterOptions cluster(bool create) const;
};

bool IsEngineAddress(std::string_view text);

// Has the server take those who can read its data directory. Returns the access to announce.
std::string AddAdminSocket(ServerOptions& options);

// How the console calls the service for a visitor with that token.
RemoteOptions VisitorOptions(const std::string& token);

// Until then the universe is as one of its earlier restore points.
absl::Status CheckNotRestoring(RecordStore& store);

class Session {
 public:
  // With `create`, a data directory is made if there is none.
  static absl::StatusOr<Session> Open(const Target& target, bool create);
  // With `create`, but that a dry run gets a scratch directory in place of a new one.
  static absl::StatusOr<Session> OpenToFill(const Target& target, bool dry_run);
  // An empty universe that goes with the session.
  static absl::StatusOr<Session> Scratch(const Target& target);
  // Serves the data directory at HOST:PORT for as long as the session lives.
  static absl::StatusOr<Session> Serve(const Target& target, const std::string& listen);
  // For the console, which stays: other commands reach a data directory through the session. It has
  // no store of its own.
  static absl::StatusOr<Session> Share(const Target& target);

  // These two are of such a session. Threads may share the first, which has only the token's
  // rights.
  absl::StatusOr<std::shared_ptr<RemoteStore>> DialAs(const std::string& token) const;
  void Announce(const std::string& url) const;

  const std::shared_ptr<RemoteStore>& store() const { return store_; }
  // Only of a session that serves.
  const std::string& address() const;

 private:
  static absl::StatusOr<Session> Reach(const Target& target, bool create);
  static absl::StatusOr<Session> Start(const Target& target, bool create,
                                       const ServerOptions& server);

  Target target_;
  std::optional<std::string> tls_roots_;
  std::string access_;
  std::shared_ptr<TemporaryFolder> scratch_;
  std::shared_ptr<DataDirectory> directory_;
  std::shared_ptr<Universe> universe_;
  std::shared_ptr<Server> server_;
  std::shared_ptr<RemoteStore> store_;
};

// Names this command and its user in the journal.
std::string Author(std::string_view command);

}  // namespace worldkeep::cli
