#include "console/web/gate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "util/errors.h"
#include "util/host_port.h"
#include "util/text.h"

namespace worldkeep::console {
namespace {

// Without its port or brackets. A tunnel or a proxy has a port of its own.
std::string BareHost(const std::string& authority) {
  const HostPort parts = HostPort::Split(authority);
  std::string host = ParseInteger<uint16_t>(parts.port) ? parts.host : authority;
  std::erase_if(host, [](char each) { return each == '[' || each == ']'; });
  return absl::AsciiStrToLower(host);
}

}  // namespace

Gate::Gate(std::vector<std::string> hosts, const std::string& certificate)
    : hosts_(std::move(hosts)) {
  std::ranges::transform(hosts_, hosts_.begin(), BareHost);
  hosts_.insert(hosts_.end(), {"localhost", "127.0.0.1", "::1"});
  if (certificate.empty()) return;
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(
      BIO_new_mem_buf(certificate.data(), static_cast<int>(certificate.size())), BIO_free);
  certificate_.reset(PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr), X509_free);
}

absl::Status Gate::CheckHost(const Request& request) const {
  const std::string host = BareHost(ValueOf(request.headers, "host"));
  const bool certified =
      certificate_ != nullptr && !host.empty() &&
      (X509_check_host(certificate_.get(), host.data(), host.size(), 0, nullptr) == 1 ||
       X509_check_ip_asc(certificate_.get(), host.c_str(), 0) == 1);
  if (certified || std::ranges::count(hosts_, host) > 0) return absl::OkStatus();
  return absl::PermissionDeniedError(
      fmt::format("the console does not answer to the name \"{}\"; behind a proxy, give it that "
                  "name with --host, or serve's --console-host",
                  Printable(host.substr(0, 255))));
}

absl::Status Gate::CheckFromPage(const Request& request) {
  const std::string host = ValueOf(request.headers, "host");
  const std::string origin = ValueOf(request.headers, "origin");
  const std::string site = ValueOf(request.headers, "sec-fetch-site");
  // A browser lets another site send a header of its own only with a consent that is never given.
  if (request.headers.contains("worldkeep-console") && (site.empty() || site == "same-origin") &&
      (!request.headers.contains("origin") || origin == "http://" + host ||
       origin == "https://" + host))
    return absl::OkStatus();
  return absl::PermissionDeniedError("only the console's own page may ask for that");
}

void Gate::AddPolicy(Response& response) {
  response.headers.insert(
      response.headers.end(),
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src "
        "'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"X-Frame-Options", "DENY"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Cross-Origin-Opener-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});
}

}  // namespace worldkeep::console
