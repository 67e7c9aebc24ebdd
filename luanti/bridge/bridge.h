// Serves one world to one Luanti server at a time. docs/luanti.md has the rules.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "client/remote_store.h"

namespace worldkeep::luanti {

struct BridgeOptions {
  std::string listen;  // HOST:PORT
  std::string world;
  std::string password;  // empty: none is asked for
  std::string holder;    // of its lease, and the author of its commits
  // It runs on any thread, and must not block.
  std::function<void(const Document& event)> log;
  // Once the world is claimed. It gets the port, and whether the world had to be made.
  std::function<void(int port, bool is_new)> started;
};

// How the holder of every bridge begins.
inline constexpr std::string_view kBridgeHolder = "worldkeep bridge";

// Runs until `stop`.
absl::Status RunBridge(RemoteStore& store, const BridgeOptions& options,
                       const std::stop_token& stop);

}  // namespace worldkeep::luanti
