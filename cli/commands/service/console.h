// Starting the web console, for `console`, `serve` and `demo`.
#pragma once

#include <stop_token>

#include "cli/flags.h"
#include "cli/output/output.h"
#include "console/console.h"
#include "service/certificate.h"

namespace worldkeep::cli {

inline constexpr const char* kConsoleAddress = "127.0.0.1:7451";

struct ConsoleFlags {
  std::optional<std::string> listen;
  std::vector<std::string> hosts;
};

// Beyond loopback it needs TLS.
absl::Status CheckExposure(const ConsoleFlags& flags, bool has_tls);

// `tls` may be null.
absl::StatusOr<std::unique_ptr<console::Console>> StartConsole(
    const Target& target, const ConsoleFlags& flags, const Certificate::Pair* tls,
    decltype(console::Options::dial) dial);
std::string UrlOf(const console::Console& console, bool has_tls);

// On its own, until `stop`. `query` is added to the address that it prints.
absl::StatusOr<CommandResult> RunConsoleOf(const CommonFlags& common, const ConsoleFlags& flags,
                                           const Certificate::Pair* tls, const std::string& query,
                                           const std::stop_token& stop);

}  // namespace worldkeep::cli
