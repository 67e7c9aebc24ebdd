// The index of players by name. It says where to look, and each player that it gives is then read,
// so an entry too many does no harm. An entry that a change removes is kept like any version.
#pragma once

#include <string>

#include "storage/commit/transaction.h"

namespace worldkeep {

// For a write that changes a player. `existed` is whether the player was there before.
absl::Status IndexName(Transaction& transaction, const Owner& group, const Write& write,
                       bool existed);

// Enters some players of a group that the index lacks, from the listing key `next` on, and moves
// that along. It is empty again once the index has the group.
absl::Status IndexSomeNames(Transaction& transaction, const Owner& group, std::string& next);

// Has every group entered anew, since entries may be lost.
void DistrustNames(Transaction& transaction);

// It reads all players of the groups that the index lacks.
absl::StatusOr<FoundPlayers> LookUpPlayers(const UniverseState& state, const PlayerQuery& query);

}  // namespace worldkeep
