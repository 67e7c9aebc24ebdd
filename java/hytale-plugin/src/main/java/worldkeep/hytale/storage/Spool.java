package worldkeep.hytale.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import worldkeep.client.Addresses;
import worldkeep.v1.CommitRequest;
import worldkeep.v1.Content;
import worldkeep.v1.Write;

/**
 * Saves on the game's disk, one to a file. Those in {@code spool/} wait for the service, those in
 * {@code set-aside/} could not be stored, and an admin moves those to {@code apply/} that are to be
 * stored over whatever is there. Threads may share it.
 *
 * <p>A file has "WKS1", the epoch and the base's revision in 8 bytes each, a byte that is 1 for an
 * unread base, a CommitRequest, and the CRC-32C of all that, with numbers big-endian. The request's
 * first write is the save. A second is an earlier save whose commit had not been answered.
 */
final class Spool {
  private static final int MAGIC = 0x574B5331;
  private static final int HEADER_BYTES = 21;

  /** What a file holds. {@code ours} are the contents that the service may have from us. */
  record Spooled(long epoch, Save save, List<Content> ours) {}

  private final Path waiting;
  private final Path aside;
  private final Path toApply;
  private final long epoch;
  private final Game game;
  private final AtomicLong names = new AtomicLong();

  Spool(Path folder, long epoch, Game game) throws IOException {
    waiting = Files.createDirectories(folder.resolve("spool"));
    aside = Files.createDirectories(folder.resolve("set-aside"));
    toApply = Files.createDirectories(folder.resolve("apply"));
    this.epoch = epoch;
    this.game = game;
    for (Path file : Disk.list(waiting)) {
      String name = file.getFileName().toString();
      if (name.endsWith(Disk.UNFINISHED)) {
        Files.delete(file);
      } else if (name.matches("\\d{15}\\.save")) {
        names.set(Long.parseLong(name, 0, 15, 10));
      }
    }
  }

  /** Gives the files that are to be committed, the oldest first. */
  List<Path> files() throws IOException {
    return Stream.concat(Disk.list(waiting).stream(), Disk.list(toApply).stream()).toList();
  }

  boolean isForced(Path file) {
    return file.startsWith(toApply);
  }

  /** Writes a file that outlasts this process, but until {@link #sync} not a loss of power. */
  Path write(Save save, Optional<Content> unanswered) throws IOException {
    Path file = waiting.resolve(String.format(Locale.ROOT, "%015d.save", names.incrementAndGet()));
    Path unfinished = waiting.resolve(file.getFileName() + Disk.UNFINISHED);
    Files.write(unfinished, encode(save, unanswered));
    return Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
  }

  void sync(Path file) throws IOException {
    try {
      Disk.sync(file);
    } catch (NoSuchFileException committed) {
      return;
    }
    Disk.syncFolder(waiting);
  }

  void setAside(Save save, String why) throws IOException {
    String what = Addresses.describe(save.address());
    Path file = placeAside(what);
    Disk.replace(file, encode(save, Optional.empty()));
    report(what, why, file);
  }

  void setAside(Path file, String what, String why) throws IOException {
    report(what, why, Files.move(file, placeAside(what)));
  }

  int countSetAside() throws IOException {
    return Disk.list(aside).size();
  }

  static Spooled read(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    ByteBuffer in = ByteBuffer.wrap(bytes);
    int end = bytes.length - Integer.BYTES;
    if (end < HEADER_BYTES || in.getInt() != MAGIC || in.getInt(end) != checksum(bytes, end)) {
      throw new IOException(file.getFileName() + " is cut short, damaged or no spool file");
    }
    long epoch = in.getLong();
    var base = new Base(in.getLong(), in.get() == 1);
    List<Write> writes = CommitRequest.parseFrom(in.limit(end)).getWritesList();
    var save = new Save(writes.get(0).getAddress(), writes.get(0).getPut(), base, 0);
    return new Spooled(epoch, save, writes.stream().map(Write::getPut).toList());
  }

  private void report(String what, String why, Path file) {
    game.log(Level.SEVERE, "A save of " + what + " is not stored: " + why + ". It is in " + file);
  }

  private Path placeAside(String what) {
    String name = what.replaceAll("[^\\w,-]+", "_");
    return aside.resolve(
        String.format(
            Locale.ROOT, "%tF_%<tH%<tM%<tS_%06d_%.80s.save",
            LocalDateTime.now(), names.incrementAndGet(), name));
  }

  private byte[] encode(Save save, Optional<Content> unanswered) {
    var writes = CommitRequest.newBuilder();
    writes.addWritesBuilder().setAddress(save.address()).setPut(save.content());
    unanswered.ifPresent(content -> writes.addWritesBuilder().setPut(content));
    byte[] body = writes.build().toByteArray();
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + body.length + Integer.BYTES);
    out.putInt(MAGIC).putLong(epoch).putLong(save.base().revision());
    out.put((byte) (save.base().unread() ? 1 : 0)).put(body);
    return out.putInt(checksum(out.array(), out.position())).array();
  }

  private static int checksum(byte[] bytes, int length) {
    var crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
