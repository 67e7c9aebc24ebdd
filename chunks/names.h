// Which names can be stored. Each becomes part of a path on export, so none can lead outside it.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "worldkeep/chunks/address.h"

namespace worldkeep {

// Of a world, a group, a snapshot or a token; `what` says which.
absl::Status CheckName(std::string_view what, std::string_view name);

// Of the world or the group that objects of this kind belong to.
absl::Status CheckOwnerName(ObjectKind kind, std::string_view name);

// Of who makes a commit or holds a lease. It may be empty.
absl::Status CheckAuthor(std::string_view author);

// Of an object, and of what can be claimed. A resource's name is such names, joined by slashes.
absl::Status CheckAddress(const Address& address);
absl::Status CheckTarget(const Address& target);

// Fails for a column whose blocks have no 32-bit coordinates. Release 1.0.0 stored such columns, so
// they can still be loaded, claimed and deleted.
absl::Status CheckPosition(const Address& address);

}  // namespace worldkeep
