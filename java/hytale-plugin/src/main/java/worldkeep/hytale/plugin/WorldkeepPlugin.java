package worldkeep.hytale.plugin;

import com.hypixel.hytale.codec.builder.BuilderCodec;
import com.hypixel.hytale.server.core.HytaleServer;
import com.hypixel.hytale.server.core.plugin.JavaPlugin;
import com.hypixel.hytale.server.core.plugin.JavaPluginInit;
import com.hypixel.hytale.server.core.universe.Universe;
import com.hypixel.hytale.server.core.universe.playerdata.PlayerStorageProvider;
import com.hypixel.hytale.server.core.universe.world.storage.provider.IChunkStorageProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.logging.Level;
import worldkeep.hytale.storage.Session;

/** What the game loads. This package alone names the game's classes. */
public final class WorldkeepPlugin extends JavaPlugin {
  private volatile Session session;

  /** The game calls this. */
  public WorldkeepPlugin(JavaPluginInit init) {
    super(init);
  }

  // The game starts its worlds before it calls a plugin's start().
  @Override
  protected void setup() {
    getCodecRegistry(IChunkStorageProvider.CODEC)
        .register(
            Session.PROVIDER,
            ChunkProvider.class,
            BuilderCodec.builder(ChunkProvider.class, () -> new ChunkProvider(session)).build());
    HytaleServer server = HytaleServer.get();
    Universe universe = Universe.get();
    var game = new ServerGame(server, universe, getLogger());
    try {
      session = Session.start(game, getDataDirectory(), universe.getPath());
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    session.players().map(PlayerProvider::new).ifPresent(players -> use(server, players));
    getCommandRegistry().registerCommand(new StatusCommand(session));
  }

  @Override
  protected void shutdown() {
    try {
      if (session != null) {
        session.stop();
      }
    } catch (IOException e) {
      getLogger().at(Level.SEVERE).log("Saves have been lost at the stop: " + e.getMessage());
    }
  }

  private void use(HytaleServer server, PlayerProvider players) {
    getCodecRegistry(PlayerStorageProvider.CODEC)
        .register(
            Session.PROVIDER,
            PlayerProvider.class,
            BuilderCodec.builder(PlayerProvider.class, () -> players).build());
    server.getConfig().setPlayerStorageProvider(players);
  }
}
