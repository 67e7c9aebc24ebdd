#include "storage/engines/mongodb_engine.h"

#include "util/errors.h"

#ifdef WORLDKEEP_MONGODB
#include "storage/engines/mongodb/collections.h"
#include "storage/engines/mongodb/election.h"
#include "storage/engines/mongodb/leader_engine.h"
#endif

namespace worldkeep {

absl::StatusOr<Campaign> JoinMongoDb([[maybe_unused]] const MongoDbOptions& options) {
#ifdef WORLDKEEP_MONGODB
  return [options, candidate = std::optional<mongodb::Candidate>()](
             const std::string& node) mutable -> absl::StatusOr<NodeRole> {
    if (!candidate) {
      WK_ASSIGN_OR_RETURN(const auto connection,
                          mongodb::Connection::Open(options.address, options.lease));
      WK_RETURN_IF_ERROR(At(WithoutCredentials(options.address),
                            mongodb::PrepareCollections(*connection, options.create)));
      candidate.emplace(connection, options.lease);
    }
    WK_ASSIGN_OR_RETURN(const std::shared_ptr<mongodb::Term> term, candidate->Try(node));
    if (!term) return NodeRole{nullptr, nullptr, candidate->other_is_alive(), candidate->leader()};
    WK_ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine, mongodb::StartLeading(term, options));
    return NodeRole{std::move(engine), [&held = *term] { return held.Check(); }};
  };
#else
  return Unimplemented("this build of worldkeep has no MongoDB engine; build it with libmongoc");
#endif
}

// A password that was typed without escapes may have any character, so this errs towards cutting.
std::string WithoutCredentials(std::string text) {
  const size_t start = std::min(text.find("mongodb://"), text.find("mongodb+srv://"));
  if (start == std::string::npos) return text;
  const size_t hosts = text.find("//", start) + 2;
  const size_t options = text.find('?', hosts);
  const size_t at = text.rfind('@');
  // An @ among the options may be of a secret there, or the ? may be of the password.
  if (at != std::string::npos && at > options) return text.substr(0, hosts) + "...";
  text.resize(std::min(options, text.size()));
  if (at != std::string::npos && at >= hosts) text.erase(hosts, at + 1 - hosts);
  return text;
}

}  // namespace worldkeep
