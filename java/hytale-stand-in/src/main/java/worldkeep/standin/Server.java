package worldkeep.standin;

import com.hypixel.hytale.codec.Codec;
import com.hypixel.hytale.component.Holder;
import com.hypixel.hytale.logger.HytaleLogger;
import com.hypixel.hytale.server.core.HytaleServer;
import com.hypixel.hytale.server.core.Message;
import com.hypixel.hytale.server.core.command.system.CommandContext;
import com.hypixel.hytale.server.core.io.PacketHandler;
import com.hypixel.hytale.server.core.plugin.JavaPlugin;
import com.hypixel.hytale.server.core.plugin.JavaPluginInit;
import com.hypixel.hytale.server.core.universe.PlayerRef;
import com.hypixel.hytale.server.core.universe.Universe;
import com.hypixel.hytale.server.core.universe.playerdata.PlayerStorage;
import com.hypixel.hytale.server.core.universe.playerdata.PlayerStorageProvider;
import com.hypixel.hytale.server.core.universe.world.storage.EntityStore;
import com.hypixel.hytale.server.core.universe.world.storage.provider.IChunkStorageProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Boots, runs and stops a server's folder in the order in which the game does. */
public final class Server {
  private final HytaleServer server = new HytaleServer();
  private final HytaleLogger logger = new HytaleLogger();
  private final Path folder;
  private final Universe universe;
  private final Map<String, RunningWorld> worlds = new TreeMap<>();
  private JavaPlugin plugin;
  private String pluginName;
  private volatile boolean stalled;

  public Server(Path folder) {
    this.folder = folder;
    universe = new Universe(folder.resolve("universe"));
  }

  /** Sets the plugin up, unless that is null, and then starts the worlds. */
  public Server boot(PluginLoader jar) throws IOException, ReflectiveOperationException {
    if (jar != null) {
      setUp(jar);
    }
    try (Stream<Path> all = Files.list(universe.getPath().resolve("worlds"))) {
      for (Path world : all.sorted().toList()) {
        loadWorld(world.getFileName().toString());
      }
    }
    return this;
  }

  public RunningWorld loadWorld(String name) throws IOException {
    Path path = universe.getPath().resolve("worlds").resolve(name);
    BsonDocument config = BsonDocument.parse(Files.readString(path.resolve("config.json")));
    for (String required : config.getDocument("RequiredPlugins", new BsonDocument()).keySet()) {
      if (!required.equals(pluginName)) {
        throw new IOException("world " + name + " requires the plugin " + required);
      }
    }
    Path record = path.resolve("resources/ChunkStorage.json");
    IChunkStorageProvider<?> last = null;
    if (Files.exists(record)) {
      last = providerOf(BsonDocument.parse(Files.readString(record)).get("CurrentProvider"));
    }
    worlds.put(name, new RunningWorld(path, providerOf(config.get("ChunkStorage")), last));
    Files.createDirectories(record.getParent());
    Files.writeString(
        record, new BsonDocument("CurrentProvider", config.get("ChunkStorage")).toJson());
    return worlds.get(name);
  }

  public void removeWorld(String name) throws InterruptedException {
    worlds.remove(name).stop();
  }

  /** Gives the first by name. */
  public RunningWorld world() {
    return worlds.values().iterator().next();
  }

  /** Gives null while players are on the game's own storage, which this lacks. */
  public PlayerStorage players() {
    PlayerStorageProvider provider = server.getConfig().getPlayerStorageProvider();
    return provider == null ? null : provider.getPlayerStorage();
  }

  /** Gives the player's live document. */
  public BsonDocument join(UUID uuid) {
    Holder<EntityStore> holder = players().load(uuid).join();
    admit(uuid, holder);
    return holder.document;
  }

  public void admit(UUID uuid, Holder<EntityStore> holder) {
    var connection =
        new PacketHandler() {
          @Override
          public void disconnect(Message reason) {
            CompletableFuture.runAsync(() -> leave(uuid));
          }
        };
    universe.online.putIfAbsent(uuid, new PlayerRef(holder, connection));
  }

  public void save(UUID uuid, boolean leavesWorld) {
    PlayerRef player = universe.getPlayer(uuid);
    if (player != null) {
      players().save(uuid, player.holder, leavesWorld);
    }
  }

  /** As when a world's thread has stalled: those who leave are not saved before they are gone. */
  public void delaySavesOfLeavers() {
    stalled = true;
  }

  public void leave(UUID uuid) {
    if (!stalled) {
      save(uuid, true);
    }
    universe.online.remove(uuid);
  }

  public boolean isOnline(UUID uuid) {
    return universe.getPlayer(uuid) != null;
  }

  public String command(String name) {
    var context = new CommandContext();
    plugin.getCommandRegistry().commands.get(name).run(context);
    return String.join("\n", context.lines);
  }

  public String log() {
    return String.join("\n", logger.lines);
  }

  /** Tells whether the plugin has asked for a stop, which {@link #stop} then has to carry out. */
  public boolean isAskedToStop() {
    return server.isShuttingDown();
  }

  public void stop() throws InterruptedException {
    universe.online.keySet().forEach(this::leave);
    for (String name : List.copyOf(worlds.keySet())) {
      removeWorld(name);
    }
    if (plugin != null) {
      plugin.runShutdown();
      plugin = null;
    }
  }

  private void setUp(PluginLoader jar) throws IOException, ReflectiveOperationException {
    BsonDocument manifest = jar.manifest();
    String name =
        manifest.getString("Group").getValue() + ":" + manifest.getString("Name").getValue();
    var init = new JavaPluginInit(folder.resolve("mods").resolve(name.replace(':', '_')), logger);
    var made =
        jar.loadClass(manifest.getString("Main").getValue())
            .asSubclass(JavaPlugin.class)
            .getConstructor(JavaPluginInit.class)
            .newInstance(init);
    HytaleServer.CURRENT.set(server);
    Universe.CURRENT.set(universe);
    made.runSetup();
    plugin = made;
    pluginName = name;
  }

  // An unknown type silently means region files.
  private IChunkStorageProvider<?> providerOf(BsonValue stated) {
    String type = stated.asDocument().getString("Type").getValue();
    Codec<?> codec =
        plugin == null ? null : plugin.registered(IChunkStorageProvider.CODEC).get(type);
    return codec == null ? new Regions() : (IChunkStorageProvider<?>) codec.create();
  }
}
