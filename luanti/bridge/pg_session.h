// One connection of a Luanti server: its statements, and its transaction.
#pragma once

#include "absl/functional/function_ref.h"
#include "luanti/block_column.h"
#include "luanti/bridge/pg_channel.h"

namespace worldkeep::luanti {

// The map behind a connection. Its calls wait for as long as storage is away.
class GameMap {
 public:
  virtual ~GameMap() = default;

  // Once, before the other calls. `resumed`: the game has lost a connection, and still has what it
  // read through that.
  virtual absl::Status Open(bool resumed) = 0;

  // Nothing only if the map block truly is absent.
  virtual absl::StatusOr<std::optional<std::string>> Read(MapPos position) = 0;
  virtual absl::Status List(absl::FunctionRef<absl::Status(MapPos)> visit) = 0;
  // Durable on return.
  virtual absl::Status Commit(const Blocks& blocks) = 0;

  // Hears of each failure that the game is told.
  virtual void Refused(const absl::Status& why) = 0;
};

// Until the connection ends. What is not committed by then is dropped.
void ServeGame(Peer& peer, const std::string& password, GameMap& map);

}  // namespace worldkeep::luanti
