// The web console. It has no rights of its own: each call to the service has the token of the
// visitor for whom it is made. docs/console.md is the guide.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "client/remote_store.h"
#include "games/traits/filed_player.h"
#include "map/material.h"

namespace worldkeep::console {

// Where a game keeps its players in a file of the world.
struct PlayerFile {
  std::string name;
  std::function<absl::StatusOr<std::vector<games::FiledPlayer>>(const StoredObject&)> read;
};

struct Options {
  std::string listen;
  // The names that it answers to, beside those of loopback and of its certificate.
  std::vector<std::string> hosts{};
  std::string tls_chain{};  // these two are PEM, or empty
  std::string tls_key{};
  // Otherwise a visitor needs one only while the service asks for it.
  bool needs_token = false;
  std::vector<std::string> target{};  // the flags with which a command reaches the universe
  std::map<std::string, PlayerFile> player_files{};  // by game
  // Any thread may call these three. The token is empty for a visitor without one.
  std::function<absl::StatusOr<std::shared_ptr<RemoteStore>>(const std::string& token)> dial{};
  std::function<absl::StatusOr<map::Looks>(RecordReader&, const WorldInfo&)> looks{};
  std::function<void(const Document&)> log = [](const Document&) {};
};

class Console {
 public:
  static absl::StatusOr<std::unique_ptr<Console>> Start(const Options& options);
  ~Console();

  // HOST:PORT, with the port that was taken.
  const std::string& address() const;

 private:
  class Site;
  explicit Console(std::unique_ptr<Site> site);

  std::unique_ptr<Site> site_;
};

}  // namespace worldkeep::console
