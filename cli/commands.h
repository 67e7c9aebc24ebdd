// What each command takes, and the function that runs it.
#pragma once

#include <optional>
#include <string>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/cli/output.h"
#include "worldkeep/cli/session.h"

namespace worldkeep::cli {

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
  std::string listen = "127.0.0.1:7450";
  bool insecure = false;
};

absl::StatusOr<Outcome> RunBlock(const Arguments& arguments);
absl::StatusOr<Outcome> RunDemo(const Arguments& arguments);
absl::StatusOr<Outcome> RunExport(const Arguments& arguments);
absl::StatusOr<Outcome> RunFetch(const Arguments& arguments);
absl::StatusOr<Outcome> RunImport(const Arguments& arguments);
absl::StatusOr<Outcome> RunServe(const Arguments& arguments);
absl::StatusOr<Outcome> RunStats(const Arguments& arguments);

}  // namespace worldkeep::cli
