// The parts of `serve` that a data directory and a cluster share.
#pragma once

#include <csignal>

#include "cli/commands/commands.h"
#include "cli/commands/service/service_log.h"

namespace worldkeep::cli {

// That the service listens, if systemd started it.
void TellSystemd();

class Serving {
 public:
  // Before any thread starts, so that only this sees the signals.
  explicit Serving(const Arguments& arguments);

  // Fails if the settings are wrong.
  absl::Status Configure();

  const Arguments& arguments() const { return arguments_; }
  ServerOptions& options() { return options_; }

  // Waits briefly, and returns whether it has been told to stop. SIGHUP is dealt with here.
  bool Stopping();
  // Until it is told to stop, or no longer leads. `started` gets the address.
  absl::Status Serve(Universe& universe, const std::string& name,
                     const std::function<void(const std::string&)>& started);

 private:
  absl::Status LoadCertificate();
  void CheckDates();

  const Arguments& arguments_;
  ServerOptions options_;
  sigset_t signals_{};
  std::optional<LogWriter> log_;
  std::shared_ptr<Certificate> certificate_;
  bool in_date_ = true;
  bool stopping_ = false;
};

// Stands by and leads in turn, until it is told to stop.
absl::Status ServeCluster(Serving& serving);

}  // namespace worldkeep::cli
