#include "console/console.h"

#include <filesystem>

#include "console/api/routes.h"
#include "console/web/gate.h"
#include "console/web/page_files.h"
#include "util/host_port.h"

namespace worldkeep::console {
namespace {

std::vector<std::string> HostsOf(const Options& options) {
  std::vector<std::string> hosts = options.hosts;
  hosts.push_back(options.listen);
  return hosts;
}

}  // namespace

class Console::Site {
 public:
  explicit Site(const Options& options)
      : target_(options.target),
        has_tls_(!options.tls_chain.empty()),
        gate_(HostsOf(options), options.tls_chain),
        visitors_(options.dial, options.needs_token) {
    AddWorlds(routes_, options.looks);
    AddCells(routes_, options.looks);
    AddPlayers(routes_, options.player_files);
    for (const auto add : {AddTimeline, AddSearch, AddRollbacks, AddHealth}) add(routes_);
    routes_["GET session"] = [this](Visit& visit) { return SessionOf(visit.visitor()); };
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() { stop_.request_stop(); }

  absl::Status Listen(const Options& options) {
    const auto answer = [this](const Request& request) {
      Answer made = Route(request);
      Response response = made.ok() ? *std::move(made) : Failure(made.status());
      Gate::AddPolicy(response);
      return response;
    };
    WK_ASSIGN_OR_RETURN(server_, HttpServer::Bind({options.listen, options.tls_chain,
                                                   options.tls_key, options.log, answer}));
    address_ = fmt::format("{}:{}", HostPort::Split(options.listen).host, server_->port());
    // A browser gives a cookie to every port of a host.
    cookie_ = fmt::format("worldkeep-{}", server_->port());
    server_->Start();
    return absl::OkStatus();
  }

  const std::string& address() const { return address_; }

 private:
  Answer Route(const Request& request) {
    constexpr std::string_view kApi = "/api/";
    WK_RETURN_IF_ERROR(gate_.CheckHost(request));
    if (!request.path.starts_with(kApi)) return PageFile(request);
    WK_RETURN_IF_ERROR(Gate::CheckFromPage(request));
    const std::string route = request.method + ' ' + request.path.substr(kApi.size());
    if (route == "DELETE session") return WithCookie(request, Json({}), "");
    if (route == "POST session") {
      const std::string secret = ValueOf(request.headers, "worldkeep-token");
      WK_ASSIGN_OR_RETURN(const Visitor visitor, visitors_.Admit(secret));
      return WithCookie(request, SessionOf(visitor), secret);
    }
    if (!routes_.contains(route)) return NotFound("there is no such request");
    WK_ASSIGN_OR_RETURN(Visitor visitor, visitors_.Admit(ValueOf(request.cookies, cookie_)));
    Visit visit(request, std::move(visitor), stop_.get_token());
    return routes_.at(route)(visit);
  }

  Response SessionOf(const Visitor& visitor) const {
    const Role role = visitor.token.role;
    return Json({{"name", Text(visitor.token.name)},
                 {"role", NameOf(role)},
                 {"target", role == Role::kAdmin ? Texts(target_) : Array()}});
  }

  Answer PageFile(const Request& request) const {
    static const std::map<std::string, std::string> kTypes = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"}};
    const std::string name = request.path.size() > 1 ? request.path.substr(1) : "index.html";
    if (!files_.contains(name) || (request.method != "GET" && request.method != "HEAD"))
      return NotFound("there is no such page");
    return Response{200, kTypes.at(std::filesystem::path(name).extension()),
                    std::string(files_.at(name))};
  }

  // The origin also tells of a proxy that speaks TLS.
  Response WithCookie(const Request& request, Response response, const std::string& secret) const {
    const bool secure = ValueOf(request.headers, "origin").starts_with("https:");
    response.headers.emplace_back(
        "Set-Cookie",
        fmt::format("{}={}; HttpOnly; SameSite=Strict{}{}", cookie_, secret,
                    secure || has_tls_ ? "; Secure" : "", secret.empty() ? "; Max-Age=0" : ""));
    return response;
  }

  const std::vector<std::string> target_;
  const bool has_tls_;
  const Gate gate_;
  const std::map<std::string, std::string_view> files_ = PageFiles();
  Visitors visitors_;
  Routes routes_;
  std::stop_source stop_;
  std::string address_;
  std::string cookie_;
  std::unique_ptr<HttpServer> server_;  // it stops first
};

absl::StatusOr<std::unique_ptr<Console>> Console::Start(const Options& options) {
  auto site = std::make_unique<Site>(options);
  WK_RETURN_IF_ERROR(site->Listen(options));
  return std::unique_ptr<Console>(new Console(std::move(site)));
}

Console::Console(std::unique_ptr<Site> site) : site_(std::move(site)) {}
Console::~Console() = default;

const std::string& Console::address() const { return site_->address(); }

}  // namespace worldkeep::console
