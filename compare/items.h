// Counting the items that players, entities, containers and resources hold.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "records/history_calls.h"
#include "chunks/holder_values.h"

namespace worldkeep {

// A saved hotbar only remembers which items to pick. `path` is that of ForEachValue.
bool IsInSavedHotbar(std::string_view path);

// Adds all that the object holds, or with a sign of -1 takes it away. No entry is left at zero.
void CountItems(const Address& address, Document& object, int sign, ItemChanges& items);

// For a person: which items may exist twice after that change, and which are lost.
std::vector<std::string> DescribeItemChanges(const ItemChanges& items);

struct RankQuery {
  Scope scope;
  std::string pattern;
  uint32_t limit = 100;
  Revision as_of{};
};

struct ItemHolder {
  Address address;
  std::string kind{};  // "player", "entity", "block entity" or "resource"
  std::string name{};
  std::optional<Uuid> uuid{};
  std::optional<BlockPos> position{};
  uint64_t quantity = 0;
};

struct Ranking {
  std::vector<ItemHolder> holders{};  // the most first
  uint64_t holder_count = 0;
  Counts totals{};
  std::vector<std::string> unread{};  // the first
  uint64_t unread_count = 0;
};

// The reader stands for `as_of`.
absl::StatusOr<Ranking> RankHolders(RecordReader& reader, const RankQuery& query,
                                    const std::function<bool()>& cancelled);

}  // namespace worldkeep
