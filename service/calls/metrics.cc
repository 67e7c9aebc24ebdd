#include "service/calls/metrics.h"

#include "util/errors.h"

namespace worldkeep {
namespace {

class Readings final : public prometheus::Collectable {
 public:
  explicit Readings(std::function<std::vector<Metrics::Reading>()> read) : read_(std::move(read)) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> families;
    for (const auto& [name, help, value] : read_()) {
      prometheus::ClientMetric metric;
      metric.counter.value = metric.gauge.value = static_cast<double>(value);
      const bool counts = std::string_view(name).ends_with("_total");
      families.push_back({name,
                          help,
                          counts ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge,
                          {metric}});
    }
    return families;
  }

 private:
  std::function<std::vector<Metrics::Reading>()> read_;
};

}  // namespace

Metrics::Metrics(std::function<std::vector<Reading>()> read)
    : readings_(std::make_shared<Readings>(std::move(read))),
      calls_(prometheus::BuildCounter()
                 .Name("worldkeep_calls_total")
                 .Help("Calls that have ended.")
                 .Register(*registry_)),
      seconds_(prometheus::BuildHistogram()
                   .Name("worldkeep_call_seconds")
                   .Help("The time of calls that do not wait for events.")
                   .Register(*registry_)) {}

absl::StatusOr<int> Metrics::Listen(const std::string& address) {
  try {
    exposer_ = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        // A connection has a thread until it has asked, so one that stays silent is soon closed.
        "listening_ports", address, "num_threads", "32", "request_timeout_ms", "500"});
  } catch (const std::exception&) {
    return FailedPrecondition(
        "cannot serve metrics on {}: it is in use, or not an address of this machine", address);
  }
  exposer_->RegisterCollectable(registry_);
  exposer_->RegisterCollectable(readings_);
  return exposer_->GetListeningPorts().front();
}

void Metrics::CountCall(const std::string& method, absl::StatusCode code) {
  if (!exposer_) return;
  calls_.Add({{"method", method}, {"code", absl::StatusCodeToString(code)}}).Increment();
}

void Metrics::TimeCall(const std::string& method, double seconds) {
  if (!exposer_) return;
  const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.003, 0.01, 0.03, 0.1,
                                                           0.3,   1,     3,    10};
  seconds_.Add({{"method", method}}, buckets).Observe(seconds);
}

}  // namespace worldkeep
