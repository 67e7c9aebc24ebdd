// A connection to the service for each token that visitors have. Threads may share it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "client/remote_store.h"
#include "util/mutex.h"

namespace worldkeep::console {

using Dial = std::function<absl::StatusOr<std::shared_ptr<RemoteStore>>(const std::string& token)>;

struct Visitor {
  std::shared_ptr<RemoteStore> store;
  TokenInfo token;  // without a name if the service has asked for none
};

class Visitors {
 public:
  Visitors(Dial dial, bool needs_token) : dial_(std::move(dial)), needs_token_(needs_token) {}

  // Asks the service each time, so a token that is revoked gets nothing from any cache.
  absl::StatusOr<Visitor> Admit(const std::string& secret);

 private:
  const Dial dial_;
  const bool needs_token_;
  Mutex mutex_;
  std::map<std::string, std::shared_ptr<RemoteStore>> stores_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep::console
