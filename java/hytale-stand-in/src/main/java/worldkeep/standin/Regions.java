package worldkeep.standin;

import com.github.luben.zstd.Zstd;
import com.hypixel.hytale.component.Store;
import com.hypixel.hytale.server.core.universe.world.storage.BufferChunkLoader;
import com.hypixel.hytale.server.core.universe.world.storage.BufferChunkSaver;
import com.hypixel.hytale.server.core.universe.world.storage.ChunkStore;
import com.hypixel.hytale.server.core.universe.world.storage.IChunkLoader;
import com.hypixel.hytale.server.core.universe.world.storage.IChunkSaver;
import com.hypixel.hytale.server.core.universe.world.storage.provider.IChunkStorageProvider;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The game's own chunk storage: open region files, whose tables are in memory. */
final class Regions implements IChunkStorageProvider<Regions.Open> {
  private static final int TABLE = 32;
  private static final int SEGMENT = 4096;
  private static final int SEGMENTS = TABLE + 4 * 1024;

  record Slot(FileChannel file, long start) {}

  record Open(Path folder, Map<At, Slot> slots, Map<Path, FileChannel> files) {
    LongList indexes() {
      return LongArrayList.wrap(slots.keySet().stream().mapToLong(At::index).toArray());
    }
  }

  @Override
  public Open initialize(Store<ChunkStore> store, boolean readOnly) throws IOException {
    Path folder = store.getExternalData().getWorld().getSavePath().resolve("chunks");
    var open = new Open(folder, new ConcurrentHashMap<>(), new HashMap<>());
    for (Path path : Folders.all(folder)) {
      if (path.toString().endsWith(".region.bin")) {
        FileChannel file = fileOf(open, path);
        String[] name = path.getFileName().toString().split("\\.");
        ByteBuffer table = read(file, TABLE, SEGMENTS - TABLE);
        for (int slot = 0; slot < 1024; slot++) {
          long segment = table.getInt();
          int x = Integer.parseInt(name[0]) * 32 + slot % 32;
          int z = Integer.parseInt(name[1]) * 32 + slot / 32;
          if (segment != 0) {
            open.slots.put(new At(x, z), new Slot(file, SEGMENTS + (segment - 1) * SEGMENT));
          }
        }
      }
    }
    return open;
  }

  @Override
  public boolean hasStoredChunks(Path savePath) {
    return Files.exists(savePath.resolve("chunks"));
  }

  @Override
  public IChunkLoader getLoader(Open open, Store<ChunkStore> store) {
    return new BufferChunkLoader(store) {
      @Override
      public CompletableFuture<ByteBuffer> loadBuffer(int x, int z) {
        Slot slot = open.slots.get(new At(x, z));
        return CompletableFuture.supplyAsync(() -> slot == null ? null : inflate(slot));
      }

      @Override
      public LongList getIndexes() {
        return open.indexes();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public IChunkSaver getSaver(Open open, Store<ChunkStore> store) {
    return new BufferChunkSaver(store) {
      @Override
      public CompletableFuture<Void> saveBuffer(int x, int z, ByteBuffer buffer) {
        byte[] bson = new byte[buffer.remaining()];
        buffer.get(bson);
        return CompletableFuture.runAsync(() -> write(open, new At(x, z), bson));
      }

      @Override
      public CompletableFuture<Void> removeBuffer(int x, int z) {
        return CompletableFuture.runAsync(() -> write(open, new At(x, z), null));
      }

      @Override
      public LongList getIndexes() {
        return open.indexes();
      }

      @Override
      public void flush() {}

      @Override
      public void close() {}
    };
  }

  @Override
  public void close(Open open, Store<ChunkStore> store) throws IOException {
    for (FileChannel file : open.files.values()) {
      file.close();
    }
  }

  @Override
  public void delete(Open open, Store<ChunkStore> store) throws IOException {
    close(open, store);
    Folders.delete(open.folder);
  }

  private static FileChannel fileOf(Open open, Path path) throws IOException {
    if (!open.files.containsKey(path)) {
      Files.createDirectories(open.folder);
      FileChannel file = new RandomAccessFile(path.toFile(), "rw").getChannel();
      if (file.size() == 0) {
        ByteBuffer header = ByteBuffer.allocate(SEGMENTS);
        header.put("HytaleIndexedStorage".getBytes(StandardCharsets.US_ASCII));
        file.write(header.putInt(1).putInt(1024).putInt(SEGMENT).clear());
      }
      open.files.put(path, file);
    }
    return open.files.get(path);
  }

  private static ByteBuffer read(FileChannel file, long start, int size) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(size);
    file.read(bytes, start);
    return bytes.flip();
  }

  private static ByteBuffer inflate(Slot slot) {
    try {
      ByteBuffer sizes = read(slot.file, slot.start, 8);
      byte[] frame = read(slot.file, slot.start + 8, sizes.getInt(4)).array();
      return ByteBuffer.wrap(Zstd.decompress(frame, sizes.getInt(0)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  // Null removes the column.
  private static synchronized void write(Open open, At at, byte[] bson) {
    try {
      String name = (at.x() >> 5) + "." + (at.z() >> 5) + ".region.bin";
      FileChannel file = fileOf(open, open.folder.resolve(name));
      int slot = (at.z() & 31) << 5 | at.x() & 31;
      int segment = 0;
      open.slots.remove(at);
      if (bson != null) {
        segment = (int) ((file.size() - SEGMENTS + SEGMENT - 1) / SEGMENT) + 1;
        long start = SEGMENTS + (segment - 1L) * SEGMENT;
        byte[] frame = Zstd.compress(bson, 3);
        ByteBuffer blob = ByteBuffer.allocate(8 + frame.length);
        file.write(blob.putInt(bson.length).putInt(frame.length).put(frame).flip(), start);
        open.slots.put(at, new Slot(file, start));
      }
      file.write(ByteBuffer.allocate(4).putInt(segment).flip(), TABLE + 4L * slot);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
