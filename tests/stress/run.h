// One run: a service and its clients, and a fault in each round.
#pragma once

#include "worldkeep/tests/stress/checker.h"

namespace worldkeep::stress {

struct Options {
  std::filesystem::path program;  // `worldkeep`
  uint64_t seed = 1;
  uint64_t rounds = 30;
  uint64_t memory_mib = 1024;  // that the service may reach
  std::string only{};          // the one fault to cause; empty for all
};

struct Report {
  std::map<std::string, int64_t> counts;  // of faults, and of what was checked
  Violations violations;
};

absl::StatusOr<Report> Run(const Options& options);

}  // namespace worldkeep::stress
