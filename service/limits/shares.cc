#include "service/limits/shares.h"

#include <utility>

namespace worldkeep {
namespace {

size_t AmountOf(const std::map<std::string, size_t>& amounts, const std::string& name) {
  const auto found = amounts.find(name);
  return found == amounts.end() ? 0 : found->second;
}

}  // namespace

void Shares::Count(const ClientId& client, size_t from, size_t to) {
  inside_ += to - from;
  const auto count = [&](std::map<std::string, size_t>& amounts, const std::string& name) {
    if (name.empty()) return;
    const size_t amount = amounts[name] += to - from;
    if (amount == 0) amounts.erase(name);
  };
  count(by_token_, client.token);
  count(by_connection_, client.connection);
}

bool Shares::Part::Resize(size_t amount, bool may_lie_outside) {
  if (amount == amount_ && !outside_) return true;
  Shares& all = shares_;
  const MutexLock lock(all.mutex_);
  const size_t counted = outside_ ? 0 : amount_;
  const Usage others{all.inside_ - counted,
                     client_.token.empty() ? 0 : AmountOf(all.by_token_, client_.token) - counted,
                     AmountOf(all.by_connection_, client_.connection) - counted};
  const bool fits = amount <= counted || amount == 0 || others.Allows(amount, all.limit_);
  const bool fits_outside =
      may_lie_outside && (outside_ || all.room_outside_) && amount > all.limit_ / 8;
  if (!fits && !fits_outside) {
    if (others.of_connection <= Usage::Little(all.limit_)) ++all.starvings_;
    return false;
  }
  if (std::exchange(outside_, !fits) != !fits) all.room_outside_ = fits;
  all.Count(client_, counted, fits ? amount : 0);
  all.taken_ += amount - std::exchange(amount_, amount);
  return true;
}

}  // namespace worldkeep
