// One run: a service and its clients, and a fault in each round.
#pragma once

#include "tests/stress/checker.h"

namespace worldkeep::stress {

struct Options {
  std::filesystem::path program;  // `worldkeep`
  uint64_t seed = 1;
  uint64_t rounds = 30;
  uint64_t memory_mib = 1024;  // that the service may reach
  // Within so many seconds each commit must end, and within a sixth of them beside a bad client or
  // after a jump of the clock.
  uint64_t progress = 30;
  std::string only{};       // the one fault to cause; empty for all
  std::string engine{};     // the address of an empty database, for two nodes to share
  std::string step_down{};  // a shell command that has one of its primaries give way
};

struct Report {
  std::map<std::string, int64_t> counts;  // of faults, and of what was checked
  Violations violations;

  void Break(const char* guarantee, std::string what) {
    violations[guarantee].push_back(std::move(what));
  }
};

absl::StatusOr<Report> Run(const Options& options);

}  // namespace worldkeep::stress
