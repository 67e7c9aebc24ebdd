// Keeps other sites from using the console through a visitor's browser. Threads may share it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "console/web/http_server.h"

struct x509_st;

namespace worldkeep::console {

class Gate {
 public:
  // It answers to the names of loopback, to `hosts`, and to those of the certificate, if that is
  // not empty. Any other name may be one that a foreign site has pointed at this machine.
  Gate(std::vector<std::string> hosts, const std::string& certificate);

  absl::Status CheckHost(const Request& request) const;
  // For all but the page's own files, to which any site may link.
  static absl::Status CheckFromPage(const Request& request);

  static void AddPolicy(Response& response);

 private:
  std::vector<std::string> hosts_;
  std::shared_ptr<x509_st> certificate_;
};

}  // namespace worldkeep::console
