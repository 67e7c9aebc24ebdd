// Who may call the service. Only a hash of each secret is kept. Threads may share one that does not
// change.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "records/token_info.h"
#include "storage/engines/engine.h"

namespace worldkeep {

absl::Status CheckGrant(const Grant& access);

class Tokens {
 public:
  static absl::StatusOr<Tokens> Load(const EngineSnapshot& snapshot);

  // Returns the secret.
  absl::StatusOr<std::string> Create(const TokenInfo& token, Batch& batch);
  absl::Status Revoke(const std::string& name, Batch& batch);

  // In the form that Settings has.
  std::map<std::string, TokenInfo> ByHash() const;
  absl::Status Restore(const std::map<std::string, TokenInfo>& by_hash, Batch& batch);

  std::optional<TokenInfo> Find(std::string_view secret) const;
  // By name.
  std::vector<TokenInfo> List() const;
  Batch Encode() const;
  bool empty() const { return by_key_.empty(); }

 private:
  std::map<std::string, TokenInfo> by_key_;
};

}  // namespace worldkeep
