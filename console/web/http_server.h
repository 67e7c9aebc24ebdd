// Serves HTTP or HTTPS, with a thread for each connection. No request has a body.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "wire/acceptor.h"

struct MHD_Daemon;

namespace worldkeep::console {

struct Request {
  using Values = std::map<std::string, std::string, std::less<>>;

  std::string method;
  std::string path;
  Values arguments{};
  Values headers{};  // by their names in lower case
  Values cookies{};
};

// Empty if there is none.
std::string ValueOf(const Request::Values& values, std::string_view name);

struct Response {
  int status = 200;
  std::string type{};
  std::string body{};
  std::vector<std::pair<std::string, std::string>> headers{};
};

class HttpServer {
 public:
  struct Options {
    std::string listen;
    std::string tls_chain{};  // these two are PEM, or empty
    std::string tls_key{};
    Acceptor::Log log{};
    std::function<Response(const Request&)> answer{};
  };

  // Its threads have a low priority.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Bind(Options options);
  // Waits for the answers that are under way.
  ~HttpServer();

  int port() const { return acceptor_->port(); }
  void Start();

 private:
  explicit HttpServer(Options options) : options_(std::move(options)) {}

  Options options_;
  std::unique_ptr<Acceptor> acceptor_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace worldkeep::console
