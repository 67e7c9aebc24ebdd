// What the servers of one world show each other between their saves. proto/live.proto says more.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "records/lease_calls.h"

namespace worldkeep {

struct Post {
  uint64_t key = 0;
  std::string payload;  // empty: withdrawn, or in a response, unchanged
  LeaseId by{};
};

using Topics = std::map<Address, std::vector<Post>>;

struct ShareRequest {
  LeaseId lease{};
  std::string world;
  uint64_t version = 0;
  std::vector<Address> watch{};
  Topics topics{};
};

struct ShareUpdate {
  uint64_t version = 0;
  bool afresh = false;
  std::vector<Address> watched{};
  std::vector<Address> unattended{};
  Topics topics{};
  std::set<ColumnPos> delivered{};
  std::map<std::string, bool> letters{};  // by name, whether each is there now
  bool full = false;
};

}  // namespace worldkeep
