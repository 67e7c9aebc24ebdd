// What each command takes, and the function that runs it.
#pragma once

#include <optional>
#include <string>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/cli/output.h"
#include "worldkeep/cli/session.h"
#include "worldkeep/service/server.h"

namespace worldkeep::cli {

struct ServeArguments {
  ServerOptions server{.listen = "127.0.0.1:7450"};
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
  bool insecure = false;
  std::optional<std::chrono::hours> journal_age;
  std::optional<size_t> journal_bytes;
};

// The arguments of all commands. Each reads those that command_line.cc gives it.
struct Arguments {
  Target target;
  bool json = false;
  std::string path;
  std::optional<std::string> world;
  std::optional<std::string> as;
  std::optional<std::string> group;
  std::optional<Area> area;
  BlockPos position;
  bool blocks = false;
  bool mirror = false;
  bool overwrite = false;
  bool dry_run = false;
  bool yes = false;
  std::string name;
  bool ticking = false;
  bool follow = false;
  bool cells = false;
  std::optional<Uuid> player;
  std::optional<LeaseId> lease;
  Role role = Role::kRead;
  ServeArguments serve;
};

absl::StatusOr<Outcome> RunBlock(const Arguments& arguments);
absl::StatusOr<Outcome> RunClaims(const Arguments& arguments);
absl::StatusOr<Outcome> RunClaimsRevoke(const Arguments& arguments);
absl::StatusOr<Outcome> RunDemo(const Arguments& arguments);
absl::StatusOr<Outcome> RunExport(const Arguments& arguments);
absl::StatusOr<Outcome> RunFetch(const Arguments& arguments);
absl::StatusOr<Outcome> RunImport(const Arguments& arguments);
absl::StatusOr<Outcome> RunServe(const Arguments& arguments);
absl::StatusOr<Outcome> RunSetBlock(const Arguments& arguments);
absl::StatusOr<Outcome> RunStats(const Arguments& arguments);
absl::StatusOr<Outcome> RunTicking(const Arguments& arguments);
absl::StatusOr<Outcome> RunTokenCreate(const Arguments& arguments);
absl::StatusOr<Outcome> RunTokenList(const Arguments& arguments);
absl::StatusOr<Outcome> RunTokenRevoke(const Arguments& arguments);

}  // namespace worldkeep::cli
