#include "cli/session.h"

#include <fmt/format.h>

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "cli/text_file.h"
#include "service/server.h"
#include "storage/cluster.h"
#include "storage/data_directory.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/storage/open.h"

namespace worldkeep::cli {
namespace {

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

// Null unless a service has the data directory, and this user may have it too.
std::shared_ptr<RemoteStore> ReachServiceOf(const Target& target) {
  const std::string access = DataDirectory::AccessTo(target.directory());
  const std::vector<std::string_view> words = Split(access, ' ');
  if (words.size() != 2 || !words[0].starts_with(kAdminSocketScheme)) return nullptr;
  RemoteOptions options = Defaults();
  options.token = words[1];
  return RemoteStore::Connect(std::string(words[0]), options).value_or(nullptr);
}

}  // namespace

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
                                       const std::optional<std::string>& listen) {
  Session session;
  ServerOptions options{listen};
  std::shared_ptr<DataDirectory> directory;
  if (target.engine) {
    const ClusterOptions cluster = target.cluster(create);
    WK_ASSIGN_OR_RETURN(NodeRole role, TakeCluster(cluster));
    WK_ASSIGN_OR_RETURN(session.universe_, OpenCluster(std::move(role.engine), cluster));
    options.leads = role.leads;
  } else {
    auto opened = DataDirectory::Open(target.directory(), create, target.cache_bytes);
    if (!opened.ok() && !listen) session.store_ = ReachServiceOf(target);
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
  if (!target.server) return Start(target, create, std::nullopt);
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
  return Start(target, true, listen);
}

const std::string& Session::address() const { return server_->address(); }

std::string Author(std::string_view command) {
  const char* user = std::getenv("USER");
  if (user == nullptr) return fmt::format("worldkeep {}", command);
  return fmt::format("worldkeep {} ({})", command, Printable(std::string_view(user).substr(0, 32)));
}

}  // namespace worldkeep::cli
