package worldkeep.hytale.storage;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import worldkeep.client.Addresses;
import worldkeep.v1.Address;

/** Reads one of the game's region files, of version 1. */
final class RegionFile {
  static final int SLOTS = 1024;

  private static final Pattern NAME = Pattern.compile("(-?\\d{1,8})\\.(-?\\d{1,8})\\.region\\.bin");
  private static final byte[] MAGIC = "HytaleIndexedStorage".getBytes(StandardCharsets.US_ASCII);
  private static final int TABLE = 32;
  private static final int SEGMENTS = TABLE + SLOTS * Integer.BYTES;
  private static final int LARGEST_COLUMN = 256 << 20;

  private final int regionX;
  private final int regionZ;
  private final ByteBuffer bytes;

  private RegionFile(int regionX, int regionZ, ByteBuffer bytes) {
    this.regionX = regionX;
    this.regionZ = regionZ;
    this.bytes = bytes;
  }

  /** Gives nothing for a file of another name, or one that the game has only created. */
  static Optional<RegionFile> read(Path file) throws IOException {
    Matcher name = NAME.matcher(file.getFileName().toString());
    if (!name.matches() || Files.size(file) == 0) {
      return Optional.empty();
    }
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
    if (bytes.limit() < SEGMENTS
        || !bytes.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))
        || bytes.getInt(20) != 1
        || bytes.getInt(24) != SLOTS) {
      throw new IOException(
          file + " is damaged or not of version 1, so it cannot be compared with worldkeep. If the"
              + " import has taken all of it that can be had, move it out of the universe");
    }
    int x = Integer.parseInt(name.group(1));
    return Optional.of(new RegionFile(x, Integer.parseInt(name.group(2)), bytes));
  }

  boolean has(int slot) {
    return bytes.getInt(TABLE + slot * Integer.BYTES) != 0;
  }

  Address addressOf(String world, int slot) {
    return Addresses.column(world, regionX * 32 + slot % 32, regionZ * 32 + slot / 32);
  }

  /** Gives the slot's BSON, unless it is damaged. */
  Optional<byte[]> column(int slot) {
    try {
      long segment = bytes.getInt(TABLE + slot * Integer.BYTES) - 1L;
      int start = Math.toIntExact(SEGMENTS + segment * bytes.getInt(28));
      int size = Objects.checkIndex(bytes.getInt(start), LARGEST_COLUMN);
      ByteBuffer frame = bytes.slice(start + 8, bytes.getInt(start + 4));
      return Optional.of(Zstd.decompress(ByteString.copyFrom(frame).toByteArray(), size));
    } catch (IndexOutOfBoundsException | ArithmeticException | ZstdException damaged) {
      return Optional.empty();
    }
  }
}
