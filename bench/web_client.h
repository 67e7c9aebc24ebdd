// Asks the console for things as its page does, over one connection on loopback.
#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace worldkeep::bench {

class WebClient {
 public:
  struct Answer {
    std::map<std::string, std::string> headers;
    std::string body;
  };

  static absl::StatusOr<WebClient> Connect(uint16_t port);

  // Takes what follows /api/. Any status but 200 and 204 is a failure.
  absl::StatusOr<Answer> Get(const std::string& request);

 private:
  std::shared_ptr<FILE> socket_;
};

}  // namespace worldkeep::bench
