// Ways for bytes to cross loopback, beside our client.
#pragma once

#include <functional>
#include <string>

#include "worldkeep/chunks/address.h"
#include "worldkeep/chunks/revision.h"

namespace worldkeep::bench {

// Sends `bytes` so many times over a TCP connection to another thread, in writes of 256 KiB.
absl::Status SendOverTcp(std::string_view bytes, int times);

// These two do as a program with only the stubs does. `encoding` is a name such as "PLAIN".

// Returns the bytes of the responses.
absl::StatusOr<size_t> LoadWithStubs(const std::string& service,
                                     const std::vector<Address>& addresses,
                                     const std::string& encoding);

// The bytes that a watcher of the column, which asks for cells, receives for what `change` commits.
absl::StatusOr<size_t> WatchWithStubs(const std::string& service, const Address& column,
                                      const std::string& encoding,
                                      const std::function<absl::StatusOr<Revision>()>& change);

}  // namespace worldkeep::bench
