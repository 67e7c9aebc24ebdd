// A command's way to a universe. It is always a client of the service: with --data or --engine,
// of one that runs in this process, unless a service has that data directory.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "client/remote_store.h"

namespace worldkeep {
class Server;
class TemporaryFolder;
class Universe;
struct ClusterOptions;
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

// Of the address at which a service takes those who have its data directory.
inline constexpr std::string_view kAdminSocketScheme = "unix-abstract:";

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

  const std::shared_ptr<RemoteStore>& store() const { return store_; }
  // Only of a session that serves.
  const std::string& address() const;

 private:
  static absl::StatusOr<Session> Reach(const Target& target, bool create);
  static absl::StatusOr<Session> Start(const Target& target, bool create,
                                       const std::optional<std::string>& listen);

  std::shared_ptr<TemporaryFolder> scratch_;
  std::shared_ptr<Universe> universe_;
  std::shared_ptr<Server> server_;
  std::shared_ptr<RemoteStore> store_;
};

// Names this command and its user in the journal.
std::string Author(std::string_view command);

}  // namespace worldkeep::cli
