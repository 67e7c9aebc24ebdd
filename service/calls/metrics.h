// What the service tells Prometheus. docs/service.md lists it. Threads may share it.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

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
    uint64_t value;
  };

  // `read` is called for each scrape. A name that ends in _total is a counter's.
  explicit Metrics(std::function<std::vector<Reading>()> read);

  // Serves /metrics over HTTP. Returns the port.
  absl::StatusOr<int> Listen(const std::string& address);

  void CountCall(const std::string& method, absl::StatusCode code);
  void TimeCall(const std::string& method, double seconds);

 private:
  std::shared_ptr<prometheus::Collectable> readings_;
  std::shared_ptr<prometheus::Registry> registry_ = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter>& calls_;
  prometheus::Family<prometheus::Histogram>& seconds_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace worldkeep
