package worldkeep.standin;

import it.unimi.dsi.fastutil.longs.LongList;
import java.util.Arrays;
import java.util.List;

/** A column's position. */
public record At(int x, int z) {
  public static List<At> of(LongList indexes) {
    return Arrays.stream(indexes.toLongArray())
        .sorted()
        .mapToObj(index -> new At((int) (index >> 32), (int) index))
        .toList();
  }

  long index() {
    return (long) x << 32 | z & 0xFFFFFFFFL;
  }
}
