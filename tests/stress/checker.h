// Holds what the clients have seen against the journal that is left at the end.
#pragma once

#include <chrono>
#include <set>

#include "tests/stress/event.h"

namespace worldkeep::stress {

struct Applied {
  uint64_t revision = 0;
  int64_t commit = 0;
  std::set<int> objects;
};

// By the name of the guarantee that each breaks.
using Violations = std::map<std::string, std::vector<std::string>>;

// `journal` is in the order of its revisions.
void CheckEvents(const std::vector<Event>& events, const std::vector<Applied>& journal,
                 Violations& violations);
void CheckProgress(const std::vector<Event>& events, std::chrono::seconds bound,
                   Violations& violations);

}  // namespace worldkeep::stress
