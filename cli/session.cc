#include "cli/session.h"

#include <fmt/format.h>

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "cli/text_file.h"
#include "service/server.h"
#include "storage/cluster.h"
#include "storage/data_directory.h"
#include "storage/secret.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/storage/open.h"

namespace worldkeep::cli {
namespace {

constexpr std::string_view kAdminSocketScheme = "unix-abstract:";

RemoteOptions Defaults() { return {std::chrono::minutes(10), std::chrono::seconds(10)}; }

absl::StatusOr<RemoteOptions> OptionsOf(const Target& target) {
  RemoteOptions options = Defaults();
  if (const char* token = std::getenv("WORLDKEEP_TOKEN")) options.token = token;
  if (target.token_file) {
    WK_ASSIGN_OR_RETURN(options.token, ReadTextFile(*target.token_file));
  }
  absl::StripAsciiWhitespace(&options.token);
  if (target.tls) options.tls_roots.emplace();
  if (target.tls_ca) {
    WK_ASSIGN_OR_RETURN(options.tls_roots, ReadPemFile(*target.tls_ca));
  }
  return options;
}

// None unless a service has the data directory, and this user may have it too.
std::optional<ServerOptions::AdminSocket> AdminSocketOf(const Target& target) {
  const std::string access = DataDirectory::AccessTo(target.directory());
  const std::vector<std::string_view> words = Split(access, ' ');
  if (words.size() != 2 || !words[0].starts_with(kAdminSocketScheme)) return std::nullopt;
  return ServerOptions::AdminSocket{std::string(words[0]), std::string(words[1])};
}

// Null if there is none.
std::shared_ptr<RemoteStore> ReachServiceOf(const Target& target) {
  const auto socket = AdminSocketOf(target);
  if (!socket) return nullptr;
  RemoteOptions options = Defaults();
  options.token = socket->secret;
  return RemoteStore::Connect(socket->address, options).value_or(nullptr);
}

}  // namespace

std::string AddAdminSocket(ServerOptions& options) {
  const absl::StatusOr<std::string> secret = NewSecret();
  if (!secret.ok()) return "";
  options.admin_socket = {
      fmt::format("{}worldkeep-{}", kAdminSocketScheme, Uuid::Random().ToString()), *secret};
  return options.admin_socket->address + ' ' + *secret;
}

// The page itself waits for a service that is away.
RemoteOptions VisitorOptions(const std::string& token) {
  return {std::chrono::minutes(1), std::chrono::seconds(1), token};
}

absl::Status CheckNotRestoring(RecordStore& store) {
  WK_ASSIGN_OR_RETURN(const Settings settings, store.ReadSettings());
  return settings.restoring
             ? FailedPrecondition("its restore has not finished; run `backup restore` again")
             : absl::OkStatus();
}

Target::Target() : cache_bytes(OpenOptions().cache_bytes) {}

ClusterOptions Target::cluster(bool create) const { return {*engine, create, cache_bytes}; }

bool IsEngineAddress(std::string_view text) {
  return text.starts_with("mongodb://") || text.starts_with("mongodb+srv://");
}

absl::StatusOr<Session> Session::Start(const Target& target, bool create,
                                       const ServerOptions& server) {
  Session session;
  ServerOptions options = server;
  std::shared_ptr<DataDirectory>& directory = session.directory_;
  if (target.engine) {
    const ClusterOptions cluster = target.cluster(create);
    WK_ASSIGN_OR_RETURN(NodeRole role, TakeCluster(cluster));
    WK_ASSIGN_OR_RETURN(session.universe_, OpenCluster(std::move(role.engine), cluster));
    options.leads = role.leads;
  } else {
    auto opened = DataDirectory::Open(target.directory(), create, target.cache_bytes,
                                      {.served = options.admin_socket.has_value()});
    if (!opened.ok() && !options.listen) session.store_ = ReachServiceOf(target);
    if (session.store_) return session;
    WK_ASSIGN_OR_RETURN(directory, std::move(opened));
    session.universe_ = {directory, &directory->universe()};
  }
  WK_ASSIGN_OR_RETURN(session.server_, Server::Start(*session.universe_, options));
  if (directory) directory->Announce(session.address());
  session.store_ = std::make_shared<RemoteStore>(session.server_->Channel(), Defaults());
  return session;
}

absl::StatusOr<Session> Session::Open(const Target& target, bool create) {
  WK_ASSIGN_OR_RETURN(Session session, Reach(target, create));
  if (!target.server) WK_RETURN_IF_ERROR(CheckNotRestoring(*session.store()));
  return session;
}

absl::StatusOr<Session> Session::Reach(const Target& target, bool create) {
  if (!target.server) return Start(target, create, {});
  Session session;
  WK_ASSIGN_OR_RETURN(const RemoteOptions options, OptionsOf(target));
  const auto store = RemoteStore::Connect(*target.server, options);
  if (absl::IsUnauthenticated(store.status()) && options.token.empty()) {
    return absl::UnauthenticatedError(MessageOf(store.status()) +
                                      "; give --token-file, or set WORLDKEEP_TOKEN");
  }
  WK_ASSIGN_OR_RETURN(session.store_, store);
  return session;
}

absl::StatusOr<Session> Session::OpenToFill(const Target& target, bool dry_run) {
  if (!dry_run) return Reach(target, true);
  if (target.server || target.engine || DataDirectory::Exists(target.directory())) {
    absl::StatusOr<Session> existing = Reach(target, false);
    if (!absl::IsNotFound(existing.status())) return existing;
  }
  return Scratch(target);
}

absl::StatusOr<Session> Session::Scratch(const Target& target) {
  WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
  const auto scratch = std::make_shared<TemporaryFolder>(std::move(folder));
  Target instead = target;
  instead.engine.reset();
  instead.server.reset();
  instead.data = scratch->path();
  WK_ASSIGN_OR_RETURN(Session session, Open(instead, true));
  session.scratch_ = scratch;
  return session;
}

absl::StatusOr<Session> Session::Serve(const Target& target, const std::string& listen) {
  return Start(target, true, {listen});
}

absl::StatusOr<Session> Session::Share(const Target& target) {
  Session session;
  if (target.server) {
    WK_ASSIGN_OR_RETURN(const RemoteOptions options, OptionsOf(target));
    session.tls_roots_ = options.tls_roots;
  } else {
    ServerOptions options;
    std::string access = AddAdminSocket(options);
    if (access.empty()) return Unavailable("there is no source of randomness");
    WK_ASSIGN_OR_RETURN(session, Start(target, false, options));
    if (session.universe_) WK_RETURN_IF_ERROR(CheckNotRestoring(*session.universe_));
    session.access_ = std::move(access);
    session.store_.reset();
  }
  session.target_ = target;
  return session;
}

absl::StatusOr<std::shared_ptr<RemoteStore>> Session::DialAs(const std::string& token) const {
  RemoteOptions options = VisitorOptions(token);
  if (server_) return std::make_shared<RemoteStore>(server_->Channel(), options);
  options.tls_roots = tls_roots_;
  if (target_.server) return RemoteStore::Connect(*target_.server, options);
  const auto socket = AdminSocketOf(target_);
  if (!socket) return Unavailable("the service that had the data directory has stopped");
  return RemoteStore::Connect(socket->address, options);
}

void Session::Announce(const std::string& url) const {
  if (directory_) directory_->Announce(url, access_);
}

const std::string& Session::address() const { return server_->address(); }

std::string Author(std::string_view command) {
  const char* user = std::getenv("USER");
  if (user == nullptr) return fmt::format("worldkeep {}", command);
  return fmt::format("worldkeep {} ({})", command, Printable(std::string_view(user).substr(0, 32)));
}

}  // namespace worldkeep::cli
