package worldkeep.hytale.plugin;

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
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import worldkeep.hytale.storage.Session;
import worldkeep.hytale.storage.WorldStore;

/**
 * The chunk storage "Worldkeep". Game version 0.7 gave {@code initialize} its second argument, and
 * added {@code hasStoredChunks}. Those methods are not marked as overriding, so that this compiles
 * against either version.
 */
final class ChunkProvider implements IChunkStorageProvider<WorldStore> {
  private final Session session;

  ChunkProvider(Session session) {
    this.session = session;
  }

  public WorldStore initialize(Store<ChunkStore> store) throws IOException {
    // The game also opens a storage in order to move everything out of it.
    var world = store.getExternalData().getWorld();
    boolean chosen = world.getWorldConfig().getChunkStorageProvider() instanceof ChunkProvider;
    return session.open(world.getSavePath(), chosen);
  }

  // The game itself refuses the saves of a world that is read-only.
  public WorldStore initialize(Store<ChunkStore> store, boolean readOnly) throws IOException {
    return initialize(store);
  }

  public boolean hasStoredChunks(Path savePath) {
    return true;
  }

  // The game's own migration empties the old store as it copies, and deletes it even on failure.
  @Override
  public <O> WorldStore migrateFrom(Store<ChunkStore> store, IChunkStorageProvider<O> old)
      throws IOException {
    return initialize(store);
  }

  @Override
  public IChunkLoader getLoader(WorldStore world, Store<ChunkStore> store) {
    return new Loader(world, store);
  }

  @Override
  public IChunkSaver getSaver(WorldStore world, Store<ChunkStore> store) {
    return new Saver(world, store);
  }

  @Override
  public void close(WorldStore world, Store<ChunkStore> store) throws IOException {
    if (world != null) {
      world.close();
    }
  }

  @Override
  public void delete(WorldStore world, Store<ChunkStore> store) throws IOException {
    close(world, store);
  }

  private static final class Loader extends BufferChunkLoader {
    private final WorldStore world;

    Loader(WorldStore world, Store<ChunkStore> store) {
      super(store);
      this.world = world;
    }

    @Override
    public CompletableFuture<ByteBuffer> loadBuffer(int x, int z) {
      return world.load(x, z).thenApply(bson -> bson == null ? null : ByteBuffer.wrap(bson));
    }

    @Override
    public LongList getIndexes() throws IOException {
      return LongArrayList.wrap(world.indexes());
    }

    @Override
    public void close() {}
  }

  /** Its futures are complete at once, since the game forgets a change made while one is not. */
  private static final class Saver extends BufferChunkSaver {
    private final WorldStore world;

    Saver(WorldStore world, Store<ChunkStore> store) {
      super(store);
      this.world = world;
    }

    @Override
    public CompletableFuture<Void> saveBuffer(int x, int z, ByteBuffer buffer) {
      byte[] bson = new byte[buffer.remaining()];
      buffer.duplicate().get(bson);
      world.save(x, z, bson);
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public CompletableFuture<Void> removeBuffer(int x, int z) {
      world.remove(x, z);
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public LongList getIndexes() throws IOException {
      return LongArrayList.wrap(world.indexes());
    }

    @Override
    public void flush() throws IOException {
      world.flush();
    }

    @Override
    public void close() throws IOException {
      world.close();
    }
  }
}
