#include "console/web/http_server.h"

#include <microhttpd.h>

#include "absl/strings/ascii.h"
#include "util/errors.h"
#include "util/priority.h"

namespace worldkeep::console {
namespace {

constexpr unsigned kMostConnections = 256;

Request::Values ValuesOf(MHD_Connection* connection, MHD_ValueKind kind) {
  Request::Values values;
  const auto add = [](void* into, MHD_ValueKind of, const char* key, size_t key_size,
                      const char* value, size_t size) {
    std::string name(key, key_size);
    if (of == MHD_HEADER_KIND) absl::AsciiStrToLower(&name);
    const auto [place, is_new] = static_cast<Request::Values*>(into)->try_emplace(std::move(name));
    // So that no check sees only one of two.
    if (!is_new) place->second += ',';
    if (value != nullptr) place->second.append(value, size);
    return MHD_YES;
  };
  MHD_get_connection_values_n(connection, kind, add, &values);
  return values;
}

MHD_Result Send(MHD_Connection* connection, Response response) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> out(
      MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                      MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (out == nullptr) return MHD_NO;
  if (!response.type.empty()) response.headers.emplace_back("Content-Type", response.type);
  for (const auto& [name, value] : response.headers)
    MHD_add_response_header(out.get(), name.c_str(), value.c_str());
  return MHD_queue_response(connection, response.status, out.get());
}

// The library calls it once with the headers, and again once the request has ended.
MHD_Result OnRequest(void* options, MHD_Connection* connection, const char* path,
                     const char* method, const char* /*version*/, const char* /*body*/,
                     size_t* /*body_size*/, void** seen) {
  if (!HasLowPriority()) LowerThreadPriority();
  Request::Values headers = ValuesOf(connection, MHD_HEADER_KIND);
  if (const std::string length = ValueOf(headers, "content-length");
      (!length.empty() && length != "0") || headers.contains("transfer-encoding"))
    return Send(connection,
                {MHD_HTTP_CONTENT_TOO_LARGE, "text/plain", "no request takes a body\n"});
  if (std::exchange(*seen, options) == nullptr) return MHD_YES;
  return Send(connection, static_cast<const HttpServer::Options*>(options)->answer(
                              {method, path, ValuesOf(connection, MHD_GET_ARGUMENT_KIND),
                               std::move(headers), ValuesOf(connection, MHD_COOKIE_KIND)}));
}

}  // namespace

std::string ValueOf(const Request::Values& values, std::string_view name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Bind(Options options) {
  constexpr unsigned kIdleSeconds = 60;
  std::unique_ptr<HttpServer> server(new HttpServer(std::move(options)));
  Options& own = server->options_;
  WK_ASSIGN_OR_RETURN(server->acceptor_, Acceptor::Bind(own.listen));
  const bool tls = !own.tls_chain.empty();
  // The acceptor keeps to the limit, by closing connections that are little used.
  std::vector<MHD_OptionItem> items = {
      {MHD_OPTION_CONNECTION_LIMIT, intptr_t{2} * kMostConnections, nullptr},
      {MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds, nullptr}};
  static std::string versions = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";
  if (tls) {
    items.insert(items.end(), {{MHD_OPTION_HTTPS_MEM_CERT, 0, own.tls_chain.data()},
                               {MHD_OPTION_HTTPS_MEM_KEY, 0, own.tls_key.data()},
                               {MHD_OPTION_HTTPS_PRIORITIES, 0, versions.data()}});
  }
  items.push_back({MHD_OPTION_END, 0, nullptr});
  const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                         MHD_USE_POLL | MHD_USE_ITC | MHD_USE_NO_LISTEN_SOCKET |
                         (tls ? MHD_USE_TLS : MHD_NO_FLAG);
  server->daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, OnRequest, &own, MHD_OPTION_ARRAY,
                                     items.data(), MHD_OPTION_END);
  if (server->daemon_ == nullptr)
    return FailedPrecondition("the web server does not start{}",
                              tls ? ", or cannot use the certificate" : "");
  return server;
}

void HttpServer::Start() {
  const auto take = [this](int /*listener*/, int socket) {
    sockaddr_storage peer{};
    auto* address = reinterpret_cast<sockaddr*>(&peer);
    socklen_t size = sizeof peer;
    getpeername(socket, address, &size);
    MHD_add_connection(daemon_, socket, address, size);  // which closes it, also if it fails
  };
  acceptor_->Start(kMostConnections, take, options_.log);
}

HttpServer::~HttpServer() {
  acceptor_.reset();
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

}  // namespace worldkeep::console
