#include "luanti/players.h"

#include "chunks/holder_values.h"
#include "luanti/column/inventory.h"
#include "luanti/files/database.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::luanti {
namespace {

// A position is in tenths of a node, and a node's middle is a whole number.
constexpr const char* kLatestPlayers =
    "SELECT CAST(name AS TEXT), CAST(round(posX / 10.0) AS INT), CAST(round(posY / 10.0) AS INT), "
    "CAST(round(posZ / 10.0) AS INT) FROM player ORDER BY modification_date DESC LIMIT 2000";
constexpr const char* kItemsOfPlayer =
    "SELECT CAST(item AS TEXT) FROM player_inventory_items WHERE player = CAST(? AS TEXT) AND item "
    "!= '' LIMIT 2000";

std::string_view TextIn(const Database::Cell& cell) {
  const auto* text = std::get_if<std::string_view>(&cell);
  return text == nullptr ? "" : *text;
}

int32_t NumberIn(const Database::Cell& cell) {
  const auto* number = std::get_if<int64_t>(&cell);
  return number == nullptr ? 0 : static_cast<int32_t>(*number);
}

}  // namespace

absl::StatusOr<std::vector<games::FiledPlayer>> ReadPlayers(const StoredObject& file) {
  std::vector<games::FiledPlayer> players;
  if (absl::IsNotFound(file.status)) return players;
  WK_ASSIGN_OR_RETURN(const Content content, file.Unpack());
  const auto* bytes = std::get_if<Bytes>(&content);
  if (bytes == nullptr || bytes->empty()) return players;
  WK_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  WK_RETURN_IF_ERROR(WriteNewFile(folder.path() / kPlayersFile, bytes->view()));
  WK_ASSIGN_OR_RETURN(Database database, Database::Open(folder.path() / kPlayersFile,
                                                        Database::Mode::kRead, kPlayersFile));
  WK_RETURN_IF_ERROR(database.Run(kLatestPlayers, {}, [&](const Database::Row& row) {
    players.push_back(
        {std::string(TextIn(row[0])), {NumberIn(row[1]), NumberIn(row[2]), NumberIn(row[3])}});
  }));
  for (games::FiledPlayer& player : players) {
    WK_RETURN_IF_ERROR(database.Run(kItemsOfPlayer, {player.name}, [&](const Database::Row& row) {
      if (const std::optional<Stack> stack = StackIn(ReadStack(TextIn(row[0]))))
        player.items[stack->id] += stack->quantity;
    }));
  }
  return players;
}

}  // namespace worldkeep::luanti
