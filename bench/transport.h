// Ways for bytes to cross loopback, beside our client.
#pragma once

#include <string>

#include "worldkeep/chunks/address.h"

namespace worldkeep::bench {

// Sends `bytes` so many times over a TCP connection to another thread, in writes of 256 KiB.
absl::Status SendOverTcp(std::string_view bytes, int times);

// Loads them as a program with only the stubs does. `encoding` is "PLAIN" or "HYTALE". Returns
// milliseconds.
absl::StatusOr<double> LoadWithStubs(const std::string& service,
                                     const std::vector<Address>& addresses,
                                     const std::string& encoding);

}  // namespace worldkeep::bench
