// Identifies a client of the service, and bounds its share of a limit that all clients draw on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

namespace worldkeep {

struct ClientId {
  std::string token{};       // its name; empty where none is needed
  std::string connection{};  // empty for the service itself
};

// How much of a limit is in use: in all, by one client's token, and by its connection.
struct Usage {
  size_t all = 0;
  size_t of_token = 0;
  size_t of_connection = 0;

  void Count(const ClientId& asker, const ClientId& holder, size_t amount) {
    all += amount;
    if (holder.token != asker.token) return;
    if (!asker.token.empty()) of_token += amount;
    if (!asker.connection.empty() && holder.connection == asker.connection) of_connection += amount;
  }

  // A connection may take half of a limit, and a token three quarters. The last quarter is kept for
  // connections that use little.
  bool Allows(size_t more, size_t limit) const {
    constexpr size_t kFew = 16;
    const size_t common = limit - limit / 4;
    if (all + more > limit || of_token + more > std::max(common, kFew)) return false;
    return of_connection + more <= std::max(Little(limit), kFew) ||
           (of_connection + more <= limit / 2 && all + more <= common);
  }

  static size_t Little(size_t limit) { return limit / 64; }
};

}  // namespace worldkeep
