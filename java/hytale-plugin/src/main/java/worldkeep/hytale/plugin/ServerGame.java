package worldkeep.hytale.plugin;

import com.hypixel.hytale.logger.HytaleLogger;
import com.hypixel.hytale.server.core.HytaleServer;
import com.hypixel.hytale.server.core.Message;
import com.hypixel.hytale.server.core.ShutdownReason;
import com.hypixel.hytale.server.core.universe.PlayerRef;
import com.hypixel.hytale.server.core.universe.Universe;
import java.util.UUID;
import java.util.logging.Level;
import worldkeep.hytale.storage.Game;

/** The running server. */
record ServerGame(HytaleServer server, Universe universe, HytaleLogger logger) implements Game {
  @Override
  public void log(Level level, String text) {
    logger.at(level).log(text);
  }

  @Override
  public void stop() {
    server.shutdownServer(ShutdownReason.CRASH);
  }

  @Override
  public boolean isOnline(UUID player) {
    return universe.getPlayer(player) != null;
  }

  @Override
  public void disconnect(UUID player, String text) {
    PlayerRef online = universe.getPlayer(player);
    if (online != null) {
      online.getPacketHandler().disconnect(Message.raw(text));
    }
  }
}
