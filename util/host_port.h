// The two parts of an address of the form HOST:PORT.
#pragma once

#include <string>

namespace worldkeep {

struct HostPort {
  std::string host;  // an IPv6 address keeps its brackets
  std::string port;

  // At the last colon; without one, the port is empty. Neither part is checked.
  static HostPort Split(const std::string& address) {
    const size_t colon = address.rfind(':');
    return {address.substr(0, colon), colon == std::string::npos ? "" : address.substr(colon + 1)};
  }
};

}  // namespace worldkeep
