package worldkeep.client;

import com.github.luben.zstd.Zstd;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Status;
import worldkeep.v1.Column;
import worldkeep.v1.Content;
import worldkeep.v1.NamedCells;
import worldkeep.v1.Section;

/** Packs and unpacks the two compressed encodings, {@code HYTALE_ZSTD} and {@code COMPACT}. */
public final class Contents {
  private static final int LEVEL = 1;
  private static final int SECTION_CELLS = 1 << 15;

  private Contents() {}

  /** Compresses a whole object's BSON. */
  public static Content ofBson(byte[] bson) {
    return Content.newBuilder().setBsonZstd(compress(bson)).build();
  }

  /** Returns the BSON of what was loaded in {@code HYTALE} or {@code HYTALE_ZSTD}. */
  public static byte[] bson(Content content) {
    return switch (content.getKindCase()) {
      case BSON -> content.getBson().toByteArray();
      case BSON_ZSTD -> decompress(content.getBsonZstd());
      default -> throw wrongKind(content, "BSON, which HYTALE and HYTALE_ZSTD give");
    };
  }

  /** Compresses a column, or as much of one as is to change. */
  public static Content ofColumn(Column column) {
    return Content.newBuilder().setCompact(compress(column.toByteArray())).build();
  }

  /** Returns a column that was loaded in {@code PLAIN} or {@code COMPACT}. */
  public static Column column(Content content) {
    try {
      return switch (content.getKindCase()) {
        case COLUMN -> content.getColumn();
        case COMPACT -> Column.parseFrom(decompress(content.getCompact()));
        default -> throw wrongKind(content, "a column in PLAIN or COMPACT");
      };
    } catch (InvalidProtocolBufferException e) {
      throw new WorldkeepException(Status.Code.DATA_LOSS, "the column does not parse: " + e);
    }
  }

  /**
   * Returns the block at a place in that column. Air is "Empty". Only the lowest five bits of
   * {@code x} and {@code z} count, so they may be the world's or the column's own.
   */
  public static String blockAt(Column column, int x, int y, int z) {
    for (Section section : column.getSectionsList()) {
      if (section.getY() == y >> 5 && section.hasBlocks()) {
        NamedCells blocks = section.getBlocks();
        return blocks.getPalette(indexAt(blocks, (y & 31) << 10 | (z & 31) << 5 | x & 31));
      }
    }
    return "Empty";
  }

  private static int indexAt(NamedCells named, int cell) {
    ByteString bytes = named.getCells();
    if (bytes.isEmpty()) {
      return named.getIndicesCount() == 0 ? 0 : named.getIndices(cell);
    }
    int high = bytes.size() > SECTION_CELLS ? bytes.byteAt(SECTION_CELLS + cell) & 0xFF : 0;
    return high << 8 | bytes.byteAt(cell) & 0xFF;
  }

  private static ByteString compress(byte[] bytes) {
    return ByteString.copyFrom(Zstd.compress(bytes, LEVEL));
  }

  // Later versions of zstd-jni rename the call, and Debian's lacks the new name.
  @SuppressWarnings("deprecation")
  private static byte[] decompress(ByteString frame) {
    byte[] bytes = frame.toByteArray();
    return Zstd.decompress(bytes, Math.toIntExact(Zstd.decompressedSize(bytes)));
  }

  private static WorldkeepException wrongKind(Content content, String wanted) {
    return new WorldkeepException(
        Status.Code.FAILED_PRECONDITION,
        "the content is " + content.getKindCase() + ", and not " + wanted);
  }
}
