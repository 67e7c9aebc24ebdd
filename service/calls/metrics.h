// What the service tells Prometheus. docs/service.md lists it. Threads may share it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep {

class Metrics {
 public:
  struct Reading {
    const char* name;
    const char* help;
    double value;
  };

  // `read` is called for each scrape. A name that ends in _total is a counter's.
  explicit Metrics(std::function<std::vector<Reading>()> read);
  ~Metrics();

  // Serves /metrics over HTTP. Returns the port.
  absl::StatusOr<int> Listen(const std::string& address);

  void CountCall(const std::string& method, absl::StatusCode code);
  void TimeCall(const std::string& method, double seconds);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace worldkeep
