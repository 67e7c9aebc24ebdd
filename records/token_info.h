// A token of the service, without its secret.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "records/grant.h"

namespace worldkeep {

// Each may do all that the ones before it may. These numbers are stored, and are those of the API.
enum class Role : uint8_t { kRead = 1, kWrite = 2, kAdmin = 3 };

constexpr const char* NameOf(Role role) {
  constexpr std::array kNames = {"unknown", "read", "write", "admin"};
  return kNames[role <= Role::kAdmin ? static_cast<size_t>(role) : 0];
}

struct TokenInfo {
  std::string name;
  Role role = Role::kRead;
  int64_t created_unix_seconds = 0;
  Grant access{};
};

}  // namespace worldkeep
