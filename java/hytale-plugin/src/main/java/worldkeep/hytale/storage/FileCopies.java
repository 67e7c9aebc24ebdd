package worldkeep.hytale.storage;

import com.google.protobuf.ByteString;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.bson.BsonValue;
import worldkeep.client.Addresses;
import worldkeep.client.Contents;
import worldkeep.client.Loaded;
import worldkeep.client.WorldkeepException;
import worldkeep.v1.Address;
import worldkeep.v1.Content;
import worldkeep.v1.Write;

/**
 * Keeps worldkeep's copy of the other files in a folder as the game has them, so that backups and
 * exports are whole. The game never reads the copies. Threads may share it.
 */
final class FileCopies {
  private static final long LARGEST_FILE = 16 << 20;
  // The last two may be a server's secrets.
  private static final Pattern NOT_COPIED =
      Pattern.compile("worlds|worlds-deleted|players|config\\.json.*|auth\\..*");

  private record Version(FileTime modified, long size) {}

  private final Parts parts;
  private final Path folder;
  private final Predicate<Path> skipped;
  private final Function<String, Address> addressOf;
  private final Task check;
  private final Map<Path, Version> copied = new HashMap<>();
  private final Set<Path> failing = new HashSet<>();

  /**
   * {@code skipped} is asked of what lies directly in the folder. {@code check} fails if the folder
   * has been moved away or replaced, as an admin may do with a world that is not loaded.
   */
  private FileCopies(
      Parts parts, Path folder, Predicate<Path> skipped, Function<String, Address> addressOf,
      Task check) {
    this.parts = parts;
    this.folder = folder;
    this.skipped = skipped;
    this.addressOf = addressOf;
    this.check = check;
  }

  static FileCopies ofWorld(Parts parts, WorldFolder folder, String world) throws IOException {
    BsonValue uuid = folder.config().get("UUID");
    return new FileCopies(
        parts, folder.path(), MoveIn::isOldStore, name -> Addresses.worldResource(world, name),
        () -> {
          if (!uuid.equals(folder.config().get("UUID"))) {
            throw new IOException("it now has another world");
          }
        });
  }

  static FileCopies ofUniverse(Parts parts, Path folder, String group) {
    return new FileCopies(
        parts, folder, path -> NOT_COPIED.matcher(path.getFileName().toString()).matches(),
        name -> Addresses.groupResource(group, name), folder::toRealPath);
  }

  /** Commits what has changed. What fails is tried again the next time. */
  synchronized void update() {
    Map<Path, Version> now = new HashMap<>();
    try {
      survey(folder, now);
      check.run();
      failing.remove(folder);
    } catch (IOException e) {
      warn(folder, e);
      return;
    }
    Set<Path> changed = new TreeSet<>(copied.keySet());
    changed.addAll(now.keySet());
    changed.removeIf(file -> Objects.equals(now.get(file), copied.get(file)));
    for (Path file : changed) {
      try {
        copy(file, now.get(file));
        copied.compute(file, (same, old) -> now.get(file));
        failing.remove(file);
      } catch (IOException e) {
        warn(file, e);
      } catch (WorldkeepException e) {
        if (e.isTransient()) {
          return;
        }
        warn(file, e);
      }
    }
  }

  private void survey(Path in, Map<Path, Version> found) throws IOException {
    for (Path path : Disk.list(in)) {
      String name = path.getFileName().toString();
      if (in.equals(folder) && skipped.test(path)
          || name.endsWith(".json.bak")
          || name.endsWith(Disk.UNFINISHED)) {
        continue;
      }
      var facts = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (facts.isDirectory()) {
        survey(path, found);
      } else if (facts.isRegularFile()) {
        found.put(path, new Version(facts.lastModifiedTime(), facts.size()));
      }
    }
  }

  // `version` is null if the file has gone.
  private void copy(Path file, Version version) throws IOException {
    if (version == null && Files.exists(file.resolveSibling(file.getFileName() + ".bak"))) {
      return; // the game is writing it
    }
    if (version != null && version.size > LARGEST_FILE) {
      throw new IOException("it is beyond the limit of 16 MiB");
    }
    String name = folder.relativize(file).toString().replace(File.separatorChar, '/');
    Loaded stored = Service.await(parts.service().load(addressOf.apply(name)));
    Write.Builder write = stored.write();
    if (version == null) {
      write.setRemove(Write.Remove.getDefaultInstance());
    } else {
      write.setPut(contentOf(file, stored.object().getContent().hasBsonZstd()));
    }
    Service.await(parts.service().lease().commit(List.of(write.build()), List.of()));
  }

  private static Content contentOf(Path file, boolean wasDocument) throws IOException {
    if (wasDocument || file.toString().endsWith(".json")) {
      try {
        return Contents.ofBson(Json.toBson(Json.read(file)));
      } catch (IOException e) {
        if (wasDocument) {
          throw e; // broken text does not replace what was whole
        }
      }
    }
    return Content.newBuilder().setFile(ByteString.copyFrom(Files.readAllBytes(file))).build();
  }

  private void warn(Path file, Exception cause) {
    if (!(cause instanceof NoSuchFileException) && failing.add(file)) {
      String why = Workers.explain(cause);
      parts.game().log(Level.WARNING, "worldkeep's copy of " + file + " is out of date: " + why);
    }
  }
}
