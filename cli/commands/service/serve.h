// The parts of `serve` that a data directory and a cluster share.
#pragma once

#include <csignal>

#include "cli/commands/service/console.h"
#include "cli/commands/service/listen.h"
#include "cli/commands/service/service_log.h"
#include "cli/flags.h"
#include "cli/output/output.h"
#include "records/retention.h"
#include "service/server.h"

namespace worldkeep::cli {

struct ServeFlags : CommonFlags {
  ServerOptions server{.listen = "127.0.0.1:7450"};
  ConsoleFlags console;
  std::optional<std::string> advertise;
  std::optional<std::chrono::seconds> failover_after;
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
  bool insecure = false;
  bool require_token = false;
  std::optional<std::string> backup_to;
  std::optional<std::chrono::seconds> backup_every;
  bool backup_dense = false;
  Retention retention;
};

class Serving {
 public:
  // Before any thread starts, so that only this sees the signals.
  explicit Serving(const ServeFlags& flags);

  // Fails if the settings are wrong.
  absl::Status Configure();

  const ServeFlags& flags() const { return flags_; }
  ServerOptions& options() { return options_; }

  // Waits briefly, and returns whether it has been told to stop. SIGHUP is dealt with here.
  bool Stopping();
  // Until it is told to stop, or no longer leads. `started` gets the address.
  absl::Status Serve(Universe& universe, const std::string& name,
                     const std::function<void(const std::string&)>& started);

 private:
  absl::Status LoadCertificate();
  void CheckDates();

  const ServeFlags& flags_;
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
