package worldkeep.standin;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Copies and deletes whole folders. */
public final class Folders {
  private Folders() {}

  /** The copy can be written, whatever the original allows. */
  public static void copy(Path from, Path to) throws IOException {
    for (Path each : all(from)) {
      Path copy = to.resolve(from.relativize(each));
      if (Files.isDirectory(each)) {
        Files.createDirectories(copy);
      } else {
        Files.write(copy, Files.readAllBytes(each));
      }
    }
  }

  public static void delete(Path folder) throws IOException {
    List<Path> all = all(folder);
    for (int i = all.size() - 1; i >= 0; i--) {
      Files.delete(all.get(i));
    }
  }

  /** Gives the folder and all below it, or nothing if it is missing. */
  public static List<Path> all(Path folder) throws IOException {
    try (Stream<Path> all = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
      return all.sorted().toList();
    }
  }
}
