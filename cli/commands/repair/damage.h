// Reads and unpacks all of a scope, and has the engine check its files.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cli/commands/choose.h"

namespace worldkeep::cli {

struct Damage {
  uint64_t objects = 0;
  std::vector<std::string> files{};
  std::map<Address, std::string> damaged{};  // with the cause
  std::vector<std::string> gaps{};           // in which objects may be lost
  std::vector<std::string> unread{};         // for another reason

  std::vector<std::string> Causes() const;
};

// Of all worlds and groups unless told. `visit` gets each document that is whole.
absl::StatusOr<Damage> FindDamage(const ReadSession& session, const ScopeFlags& flags,
                                  const std::function<void(const Address&, Document&)>& visit);

}  // namespace worldkeep::cli
