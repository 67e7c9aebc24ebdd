package worldkeep.hytale.storage;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import worldkeep.client.Addresses;
import worldkeep.client.Contents;
import worldkeep.client.Loaded;
import worldkeep.v1.Address;
import worldkeep.v1.Content;

/**
 * Proves that worldkeep has what the game's files have, and then takes those out of the universe.
 * It copies nothing and deletes nothing, and can be run again after a kill at any point.
 */
final class MoveIn {
  private static final String LEAVING = "chunks-moved-in";
  private static final int LOADS_AT_ONCE = 64;
  private static final Pattern PLAYER_FILE =
      Pattern.compile("(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})\\.json(\\.bak)?");
  private static final String ADVICE =
      ". If the server has run since the import, run `worldkeep import` again. If it is what"
          + " worldkeep has that should count, move ";

  private final Service service;
  private final Game game;
  private final Path keptIn;

  MoveIn(Service service, Game game, Path pluginFolder) {
    this.service = service;
    this.game = game;
    String now = String.format(Locale.ROOT, "%tF_%<tH%<tM%<tS.%<tL", LocalDateTime.now());
    keptIn = pluginFolder.resolve("moved-in").resolve(now);
  }

  /** Fails unless the stored world is this one, and has each column of its region files. */
  void checkWorld(WorldFolder folder, String name) throws IOException {
    folder.checkStorage();
    Optional<Content> stored =
        Service.await(service.load(Addresses.worldResource(name, WorldFolder.CONFIG))).content();
    BsonValue uuid =
        stored.filter(Content::hasBsonZstd)
            .map(config -> Json.fromBson(Contents.bson(config)).get("UUID"))
            .orElse(null);
    if (uuid == null || !uuid.equals(folder.config().get("UUID"))) {
      throw new IOException(
          "world \"" + name + "\" in worldkeep is not that of " + folder.path()
              + ": their configs do not have the same UUID. If it was imported with --as, give"
              + " that name in Worlds");
    }
    Path chunks = folder.path().resolve("chunks");
    List<Path> files = Disk.list(chunks);
    if (!files.isEmpty()) {
      game.log(Level.INFO, "Comparing " + files.size() + " files in " + chunks + " with worldkeep");
    }
    for (Path file : files) {
      Optional<RegionFile> region = RegionFile.read(file);
      for (int first = 0; region.isPresent() && first < RegionFile.SLOTS; first += LOADS_AT_ONCE) {
        compare(region.get(), file, name, first);
      }
    }
  }

  /** Fails unless the group has each player of the folder. */
  void checkPlayers(Path folder, String group) throws IOException {
    Set<String> seen = new HashSet<>();
    for (Path each : Disk.list(folder)) {
      Matcher name = PLAYER_FILE.matcher(each.getFileName().toString());
      if (name.matches() && seen.add(name.group(1))) {
        Address address = Addresses.player(group, UUID.fromString(name.group(1)));
        checkPlayer(folder.resolve(name.group(1) + ".json"), address);
      }
    }
  }

  /** Has the game use the plugin for a world that has passed its check. */
  void moveWorld(WorldFolder folder) throws IOException {
    folder.namePlugin();
    // One rename ends the old store, so that nothing ever takes a part of it for the world.
    Path chunks = folder.path().resolve("chunks");
    Path leaving = folder.path().resolve(LEAVING);
    Path to = keptIn.resolve("worlds").resolve(folder.path().getFileName()).resolve("chunks");
    if (Files.exists(chunks) && !Files.exists(leaving)) {
      Files.move(chunks, leaving);
    }
    if (Files.isSymbolicLink(leaving)) {
      game.log(Level.INFO, "The old region files stay in " + leaving.toRealPath());
      Files.delete(leaving);
    } else if (Files.exists(leaving)) {
      move(Disk.list(leaving), to);
      Files.delete(leaving);
    }
  }

  /** The folder stays, since the game takes a universe without it for a new one. */
  void movePlayers(Path folder) throws IOException {
    List<Path> files = new ArrayList<>(Disk.list(folder));
    files.removeIf(file -> !PLAYER_FILE.matcher(file.getFileName().toString()).matches());
    Collections.reverse(files); // an old .bak must not be left to stand for its player
    move(files, keptIn.resolve("players"));
  }

  static boolean isOldStore(Path folder) {
    return Set.of("chunks", "db", LEAVING).contains(folder.getFileName().toString());
  }

  private void compare(RegionFile region, Path file, String world, int first) throws IOException {
    Map<Integer, CompletableFuture<Loaded>> loads = new LinkedHashMap<>();
    IntStream.range(first, first + LOADS_AT_ONCE)
        .filter(region::has)
        .forEach(slot -> loads.put(slot, service.load(region.addressOf(world, slot))));
    for (Map.Entry<Integer, CompletableFuture<Loaded>> load : loads.entrySet()) {
      Loaded stored = Service.await(load.getValue());
      Optional<byte[]> own = region.column(load.getKey());
      if (own.isEmpty() || stored.object().hasDamaged() && !stored.object().hasRevision()) {
        warnOfDamage(stored.object().getAddress(), file);
      } else if (!Arrays.equals(own.get(), Save.bsonOf(stored.content().orElse(Save.REMOVAL)))) {
        throw differs(stored, file);
      }
    }
  }

  private void checkPlayer(Path file, Address address) throws IOException {
    Loaded stored = Service.await(service.load(address));
    BsonDocument own;
    try {
      own = Json.readOrBackup(file);
    } catch (IOException e) {
      if (stored.object().hasAbsent() || e.getCause() instanceof CharacterCodingException) {
        throw new IOException(e.getMessage() + ". Mend it, and run `worldkeep import` again", e);
      }
      warnOfDamage(address, file);
      return;
    }
    if (!own.equals(stored.content().map(Contents::bson).map(Json::fromBson).orElse(null))) {
      throw differs(stored, file);
    }
  }

  private void warnOfDamage(Address address, Path file) {
    game.log(Level.WARNING, Addresses.describe(address) + " cannot be read from " + file);
  }

  private static IOException differs(Loaded stored, Path file) {
    String how = stored.object().hasAbsent() ? " is not in worldkeep" : " differs in worldkeep";
    return new IOException(
        Addresses.describe(stored.object().getAddress()) + " in " + file + how + ADVICE
            + file.getParent() + " out of the universe");
  }

  private void move(List<Path> files, Path to) throws IOException {
    for (Path file : files) {
      Files.move(file, Files.createDirectories(to).resolve(file.getFileName()));
    }
    if (!files.isEmpty()) {
      game.log(Level.INFO, "Moved " + files.size() + " files that worldkeep replaces to " + to);
    }
  }
}
