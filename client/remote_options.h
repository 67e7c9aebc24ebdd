// How a client makes its calls.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace worldkeep {

// As in ConnectOptions.
struct RemoteOptions {
  std::chrono::milliseconds timeout;
  std::chrono::milliseconds patience;
  std::string token{};
  std::optional<std::string> tls_roots{};
};

}  // namespace worldkeep
