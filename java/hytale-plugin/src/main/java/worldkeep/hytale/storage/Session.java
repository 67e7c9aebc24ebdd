package worldkeep.hytale.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import worldkeep.client.Lease;
import worldkeep.v1.Address;

/** The plugin from its start to its stop, in terms of bytes. Threads may share it. */
public final class Session {
  /** What the game's configs call this storage. */
  public static final String PROVIDER = "Worldkeep";

  private static final Duration STEP = Duration.ofMillis(50);
  private static final Duration BETWEEN_COPIES = Duration.ofSeconds(10);
  private static final Duration WORTH_A_WARNING = Duration.ofSeconds(2);

  private final Game game;
  private final Workers workers;
  private final Path folder;
  private final Path universe;
  private final Map<String, WorldStore> worlds = new LinkedHashMap<>();
  private final List<Owner> owners = new CopyOnWriteArrayList<>();
  private final List<FileCopies> copies = new ArrayList<>();
  private volatile PlayerStore players;
  private Service service;
  private Parts parts;
  private Spool spool;
  private Committer committer;
  private boolean warned;

  private Session(Game game, Path folder, Path universe) {
    this.game = game;
    this.folder = folder;
    this.universe = universe;
    workers = new Workers(game);
  }

  /**
   * Claims and checks the worlds that the settings name, and moves in whatever has not moved in
   * yet. If it cannot, it stops the server. Call it before the game reads any world's config.
   *
   * @param folder the plugin's own
   */
  public static Session start(Game game, Path folder, Path universe) throws IOException {
    var session = new Session(game, folder, universe);
    try {
      session.haltOnFailure(session::begin);
    } catch (IOException e) {
      session.workers.run(session::end);
      throw e;
    }
    return session;
  }

  /** Gives the players, unless the settings name no world and the plugin is idle. */
  public Optional<PlayerStore> players() {
    return Optional.ofNullable(players);
  }

  /**
   * Gives the store of the world in that folder. If it cannot, it stops the server.
   *
   * @param chosen whether the game's config of the world chooses this storage
   */
  public WorldStore open(Path path, boolean chosen) throws IOException {
    WorldStore store = worlds.get(path.getFileName().toString());
    var world = new WorldFolder(path);
    haltOnFailure(
        () -> {
          if (!chosen) {
            throw new IOException(
                path.resolve(WorldFolder.CONFIG) + " chooses another chunk storage, so the game"
                    + " would empty worldkeep. Set it back to \"Worldkeep\". To leave, run"
                    + " `worldkeep export`, and use the universe that it writes");
          }
          if (store == null || !world.namesPlugin()) {
            throw new IOException(
                path + " chooses worldkeep, so it has to be listed under Worlds in "
                    + folder.resolve(Settings.FILE) + " when the server starts");
          }
          if (store.open()) {
            var moveIn = new MoveIn(service, game, folder);
            moveIn.checkWorld(world, store.claim.name);
            moveIn.moveWorld(world);
          }
        });
    return store;
  }

  /** Gives lines for an operator. It does not wait for the service. */
  public List<String> status() {
    if (players == null) {
      return List.of(idleness());
    }
    List<String> lines = new ArrayList<>();
    lines.add("worldkeep at " + service.settings.service() + ": " + trouble().orElse("connected"));
    worlds.values().forEach(world -> lines.add(world.describe()));
    lines.add(players.describe());
    lines.add(parts.queue().describe());
    try {
      lines.add(spool.countSetAside() + " set aside");
    } catch (IOException e) {
      lines.add(Workers.explain(e));
    }
    return lines;
  }

  /** Stores or spools all that is queued, and gives up the claims. */
  public void stop() throws IOException {
    workers.run(
        () -> {
          try {
            if (players != null) {
              drain();
            }
          } finally {
            end();
          }
        });
  }

  private void haltOnFailure(Task task) throws IOException {
    try {
      workers.run(task);
    } catch (IOException e) {
      workers.halt(e.getMessage());
      throw e;
    }
  }

  private String idleness() {
    return "worldkeep is not in use: " + folder.resolve(Settings.FILE) + " lists no Worlds";
  }

  private WorldFolder folderOf(String world) {
    return new WorldFolder(universe.resolve("worlds").resolve(world));
  }

  private void begin() throws IOException {
    Settings settings = Settings.read(folder, universe);
    if (settings.worlds().isEmpty()) {
      game.log(Level.WARNING, idleness());
      return;
    }
    service = new Service(settings, workers, game, new News());
    game.log(Level.INFO, "Claiming the worlds. After a crash, that waits for the old lease to end");
    // Nothing on disk changes before the claims show that no other server is using it.
    Map<String, WorldClaim> claims = new LinkedHashMap<>();
    for (Map.Entry<String, String> world : settings.worlds().entrySet()) {
      if (!Files.isDirectory(folderOf(world.getKey()).path())) {
        throw new IOException(
            "there is no folder " + folderOf(world.getKey()).path()
                + ". In Worlds, a folder's name comes first, and its name in worldkeep second");
      }
      claims.put(world.getKey(), new WorldClaim(world.getValue(), service));
      claims.get(world.getKey()).take();
    }
    String imported = claims.values().iterator().next().importedGroup();
    String group = chooseGroup(settings.group(), imported);
    moveIn(settings.worlds(), group);

    spool = new Spool(folder, service.epoch, game);
    var queue = new SaveQueue(spool);
    var spooler = new Spooler(queue, workers, settings.patience());
    parts =
        new Parts(game, workers, service, queue, spooler, Parts.newCache(settings.cacheBytes()));
    claims.forEach((name, claim) -> worlds.put(name, new WorldStore(claim, parts)));
    worlds.values().forEach(world -> owners.add(world.owner));
    players = new PlayerStore(group, parts);
    owners.add(players.owner);
    int replayed = new Replay(service, spool, queue).run(owners);
    planCopies(imported);

    committer = new Committer(service, queue, spool, owners);
    workers.repeat(Duration.ZERO, "saving", committer::step);
    workers.repeat(STEP, "writing the spool", spooler::step);
    workers.repeat(STEP, "keeping the claims", this::step);
    workers.repeat(BETWEEN_COPIES, "copying files", this::copyFiles);
    game.log(
        Level.INFO,
        "Playing " + settings.worlds().values() + " and the players of group \"" + group
            + "\" from " + settings.service() + ", with " + replayed + " saves from the spool");
  }

  // In a mistyped group, every player would be new.
  private String chooseGroup(String wanted, String imported) throws IOException {
    if (wanted.isEmpty() || wanted.equals(imported)) {
      return imported.isEmpty() ? "default" : imported;
    }
    List<String> groups = service.listWorlds().getGroupsList();
    if (!groups.contains(wanted)) {
      throw new IOException("the service has no group \"" + wanted + "\", but " + groups);
    }
    if (!imported.isEmpty()) {
      game.log(
          Level.WARNING,
          "Players are those of group \"" + wanted + "\". One who is only in \"" + imported
              + "\", where this server's were imported, starts afresh");
    }
    return wanted;
  }

  private void moveIn(Map<String, String> names, String group) throws IOException {
    var moveIn = new MoveIn(service, game, folder);
    for (Map.Entry<String, String> world : names.entrySet()) {
      moveIn.checkWorld(folderOf(world.getKey()), world.getValue());
    }
    moveIn.checkPlayers(universe.resolve("players"), group);
    for (String world : names.keySet()) {
      moveIn.moveWorld(folderOf(world));
      folderOf(world).noteGroup(group);
    }
    moveIn.movePlayers(universe.resolve("players"));
  }

  private void planCopies(String group) throws IOException {
    for (Map.Entry<String, WorldStore> world : worlds.entrySet()) {
      copies.add(FileCopies.ofWorld(parts, folderOf(world.getKey()), world.getValue().claim.name));
    }
    // A server can be told to keep its universe in its own folder, among its secrets.
    if (!group.isEmpty() && !folder.toRealPath().startsWith(universe.toRealPath())) {
      copies.add(FileCopies.ofUniverse(parts, universe, group));
    }
  }

  private void copyFiles() {
    if (!workers.hasHalted()) {
      copies.forEach(FileCopies::update);
    }
  }

  private boolean isStuck() {
    return parts.queue().stuckFor().compareTo(WORTH_A_WARNING) > 0;
  }

  private Optional<String> trouble() {
    return service.trouble()
        .or(committer::trouble)
        .or(() -> isStuck() ? Optional.of("it is slow to answer") : Optional.empty());
  }

  private void step() {
    players.step();
    worlds.values().forEach(WorldStore::releaseIfClosed);
    boolean stuck = isStuck();
    if (stuck && !warned) {
      game.log(Level.WARNING, "Saves wait in the spool for worldkeep: " + trouble().orElse(""));
    } else if (warned && !stuck) {
      game.log(Level.INFO, "worldkeep takes saves again");
    }
    warned = stuck;
  }

  private void drain() throws IOException {
    if (!parts.spooler().flush(all -> true)) {
      game.log(
          Level.WARNING,
          "Not all saves are in worldkeep: " + parts.queue().describe() + ". Keep "
              + folder.resolve("spool") + ", from which the next start commits them");
    } else if (trouble().isEmpty()) {
      workers.start(this::copyFiles).completeOnTimeout(null, 5, TimeUnit.SECONDS).join();
    }
  }

  private void end() throws IOException {
    workers.end();
    try {
      if (parts != null) {
        parts.spooler().spoolAll();
      }
    } finally {
      if (service != null) {
        service.close();
      }
    }
  }

  private final class News implements Lease.Listener {
    @Override
    public void asked(Address target, String by) {
      if (target.hasPlayer()) {
        players.asked(target);
      }
    }

    @Override
    public void lost(Address target) {
      String why = "its claim was taken by force, as by `rollback --force`, or revoked";
      owners.stream().filter(owner -> owner.owns(target)).forEach(owner -> owner.lose(target, why));
    }
  }
}
