// The engine on a MongoDB cluster, which any number of nodes share and one at a time leads.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "storage/engines/engine.h"

namespace worldkeep {

struct MongoDbOptions {
  std::string address;  // a connection string; its path names the database
  bool create = false;
  // How long the others wait for this node when it leads and falls silent.
  std::chrono::milliseconds lease{};
  size_t cache_bytes = 0;
  // The object that a key is of, or nothing. An object's keys lie on one shard.
  std::string_view (*object_of)(std::string_view key) = nullptr;
};

struct NodeRole {
  // Null unless it leads. It stops leading when this ends, its lease runs out, or MongoDB fails it.
  // From then on all reads and writes are UNAVAILABLE, and so is `leads`, which needs the engine.
  std::unique_ptr<Engine> engine{};
  std::function<absl::Status()> leads{};

  // Otherwise: whether another has been seen to renew its lease, and where that one serves.
  bool other_is_alive = false;
  std::string leader{};
};

// Becomes the leader if there is none. One thread calls it repeatedly, with the HOST:PORT at
// which this node serves, if it does.
using Campaign = std::function<absl::StatusOr<NodeRole>(const std::string& node)>;

// No message has the address's password. UNIMPLEMENTED in a build without MongoDB.
absl::StatusOr<Campaign> JoinMongoDb(const MongoDbOptions& options);

// The text without the user, the password and the options of any connection string in it.
std::string WithoutCredentials(std::string text);

}  // namespace worldkeep
