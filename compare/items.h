// Counting the items that players, entities, containers and resources hold.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "chunks/holder_values.h"
#include "records/history_calls.h"

namespace worldkeep {

// A saved hotbar only remembers which items to pick. `path` is that of ForEachValue.
bool IsInSavedHotbar(std::string_view path);

// Adds all that the object holds, or with a sign of -1 takes it away. No entry is left at zero.
void CountItems(const Address& address, Document& object, int sign, ItemChanges& items);

// For a person: which items may exist twice after that change, and which are lost.
std::vector<std::string> DescribeItemChanges(const ItemChanges& items);

// The reader stands for `as_of`.
absl::StatusOr<Ranking> RankHolders(RecordReader& reader, const RankQuery& query,
                                    const std::function<bool()>& cancelled);

}  // namespace worldkeep
