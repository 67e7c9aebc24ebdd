// The service's certificate and key, which can be replaced while it runs. Threads may share it.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "util/mutex.h"

namespace grpc {
class ServerCredentials;
}

namespace worldkeep {

class Certificate {
 public:
  struct Pair {
    std::string chain;
    std::string key;
    std::chrono::sys_seconds begins{};
    std::chrono::sys_seconds ends{};

    // By this machine's clock.
    absl::Status CheckDates() const;
  };

  // Takes PEM, for connections from now on. If it fails, nothing changes. One that is out of date
  // does not replace one that is not.
  absl::Status Set(std::string chain, std::string key);
  std::shared_ptr<const Pair> pair() const;

  // They follow each change. This must outlive them.
  std::shared_ptr<grpc::ServerCredentials> NewCredentials() const;

 private:
  mutable Mutex mutex_;
  std::shared_ptr<const Pair> pair_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
