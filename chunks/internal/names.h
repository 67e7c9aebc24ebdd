// Which names can be stored. Each becomes part of a path on export, so none can lead outside it.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "worldkeep/chunks/address.h"

namespace worldkeep {

inline constexpr size_t kMaxResourceNameBytes = 1024;

// Of a world or a group; `what` says which.
absl::Status CheckName(std::string_view what, std::string_view name);

// Of the world or the group that objects of this kind belong to.
absl::Status CheckOwnerName(ObjectKind kind, std::string_view name);

// Of who makes a commit or holds a lease. It may be empty.
absl::Status CheckAuthor(std::string_view author);

// Such names, joined by slashes.
absl::Status CheckResourceName(std::string_view name);

// Of an object, and of what can be claimed.
absl::Status CheckAddress(const Address& address);
absl::Status CheckTarget(const Address& target);

}  // namespace worldkeep
