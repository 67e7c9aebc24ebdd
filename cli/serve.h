// The parts of `serve` that a data directory and a cluster share.
#pragma once

#include <csignal>

#include "worldkeep/cli/commands.h"

namespace worldkeep::cli {

// A line of the service's log.
void Log(const Document& event);

// That the service listens, if systemd started it.
void TellSystemd();

class Serving {
 public:
  // Before any thread starts, so that only this sees the signals to stop.
  Serving(const Arguments& arguments, ServerOptions options);

  const Arguments& arguments() const { return arguments_; }
  ServerOptions& options() { return options_; }

  // Waits a moment, and returns whether it has been told to stop.
  bool Stopping();
  // Until it is told to stop, or no longer leads. `started` gets the address.
  absl::Status Serve(Universe& universe, const std::string& name,
                     const std::function<void(const std::string&)>& started);

 private:
  const Arguments& arguments_;
  ServerOptions options_;
  sigset_t signals_{};
  bool stopping_ = false;
};

// Stands by and leads in turn, until it is told to stop.
absl::Status ServeCluster(Serving& serving);

}  // namespace worldkeep::cli
