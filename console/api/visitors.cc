#include "console/api/visitors.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "util/errors.h"

namespace worldkeep::console {

absl::StatusOr<Visitor> Visitors::Admit(const std::string& secret) {
  constexpr size_t kMostStores = 64;
  constexpr size_t kLongestSecret = 256;
  const auto fits = [](char each) {
    return absl::ascii_isalnum(each) || each == '-' || each == '_';
  };
  if (secret.size() > kLongestSecret || !std::ranges::all_of(secret, fits))
    return absl::UnauthenticatedError(
        "that is no token: it is too long, or has characters that none has");
  MutexLock lock(mutex_);
  std::shared_ptr<RemoteStore> store = stores_.contains(secret) ? stores_.at(secret) : nullptr;
  lock.Unlock();
  if (store == nullptr) {
    WK_ASSIGN_OR_RETURN(store, dial_(secret));
  }
  absl::StatusOr<TokenInfo> token = store->DescribeCaller();
  if (token.ok() && token->name.empty() && needs_token_)
    token = absl::UnauthenticatedError("this console needs a token, and the universe has none");
  lock.Lock();
  // After a failure it dials again, since a service that has restarted may be elsewhere.
  stores_.erase(secret);
  WK_RETURN_IF_ERROR(token.status());
  if (stores_.size() == kMostStores) stores_.erase(stores_.begin());
  return Visitor{stores_[secret] = store, *std::move(token)};
}

}  // namespace worldkeep::console
