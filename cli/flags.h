// Flags that many commands have. A command's own struct of flags derives from those that it needs.
#pragma once

#include <optional>
#include <string>

#include "cli/session.h"
#include "records/when.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep::cli {

struct CommonFlags {
  Target target;
  bool json = false;
};

// A part of the universe.
struct ScopeFlags {
  std::optional<std::string> world;
  std::optional<Area> area;
  std::optional<std::string> player;
  std::optional<std::string> group;
  bool all = false;
};

// A scope at a point of history.
struct ReadFlags : CommonFlags, ScopeFlags {
  std::optional<When> as_of;
};

// For a command that removes or overwrites something.
struct ChangeFlags {
  bool dry_run = false;
  bool yes = false;
  bool force = false;
};

// The save of a stopped server to write into.
struct IntoFlags {
  std::optional<std::string> into;
  std::optional<std::string> keep_in;
  bool server_stopped = false;
};

}  // namespace worldkeep::cli
