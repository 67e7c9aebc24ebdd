// A WorldStorage over a running worldkeep service.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

struct ConnectOptions {
  // Names this program in the journal.
  std::string author{};
  // The secret from `worldkeep token create`, if the service needs one.
  std::string token{};
  // To use TLS: the certificates to trust, as PEM, or an empty string for the system's.
  std::optional<std::string> tls_roots{};
  // Has commits checked against the schema's components, as this game's definitions of them. With a
  // token that can only read, nothing is published.
  std::optional<std::string> publish_as = "";
  // The deadline of each call. A load of many objects has none, since its pace is the caller's; it
  // fails if the service stops answering pings.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  // How long a call is sent again while the service is not there, before it is UNAVAILABLE.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
};

// `address` is HOST:PORT, or those of a cluster's nodes with commas between them. Blocks until the
// service has answered once, or fails with UNAVAILABLE; with FAILED_PRECONDITION if its certificate
// is not accepted.
absl::StatusOr<std::unique_ptr<WorldStorage>> Connect(const std::string& address,
                                                      const Schema& schema,
                                                      const ConnectOptions& options = {});

}  // namespace worldkeep
