package worldkeep.hytale.storage;

import java.util.UUID;
import java.util.logging.Level;

/** What the plugin needs of the game. Any thread may call it, and no call blocks. */
public interface Game {
  /** Writes a line to the game's log. */
  void log(Level level, String text);

  /** Begins to shut the server down. */
  void stop();

  /** Tells whether the player is on this server. */
  boolean isOnline(UUID player);

  /** Sends the player away, if online, with that text. */
  void disconnect(UUID player, String text);
}
