package worldkeep.standin;

import com.hypixel.hytale.component.Store;
import com.hypixel.hytale.server.core.universe.world.World;
import com.hypixel.hytale.server.core.universe.world.WorldConfig;
import com.hypixel.hytale.server.core.universe.world.storage.BufferChunkLoader;
import com.hypixel.hytale.server.core.universe.world.storage.BufferChunkSaver;
import com.hypixel.hytale.server.core.universe.world.storage.ChunkStore;
import com.hypixel.hytale.server.core.universe.world.storage.provider.IChunkStorageProvider;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.StampedLock;

/** Calls a world's chunk storage as the game does. */
public final class RunningWorld {
  public final BufferChunkLoader loader;
  public final BufferChunkSaver saver;

  private final Closeable provider;
  private final Map<At, StampedLock> locks = new ConcurrentHashMap<>();
  private final Map<At, byte[]> dirty = new ConcurrentHashMap<>();

  // `last` is the provider that the game has recorded, or null.
  <D> RunningWorld(Path folder, IChunkStorageProvider<D> chosen, IChunkStorageProvider<?> last)
      throws IOException {
    var store = new Store<>(new ChunkStore(new World(folder, new WorldConfig(chosen))));
    boolean moves = last != null && !last.isSame(chosen);
    D data = moves ? chosen.migrateFrom(store, last) : chosen.initialize(store, false);
    loader = (BufferChunkLoader) chosen.getLoader(data, store);
    saver = (BufferChunkSaver) chosen.getSaver(data, store);
    provider = () -> chosen.close(data, store);
  }

  /** The column's lock is held while it asks, and taken again on a failure. Null is absent. */
  public CompletableFuture<byte[]> load(At at) {
    StampedLock lock = locks.computeIfAbsent(at, none -> new StampedLock());
    long stamp = lock.writeLock();
    try {
      return loader
          .loadBuffer(at.x(), at.z())
          .whenComplete(
              (buffer, failure) -> {
                if (failure != null) {
                  lock.unlockWrite(lock.writeLock());
                }
              })
          .thenApply(RunningWorld::bytesOf);
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  public List<At> columns() throws IOException {
    return At.of(loader.getIndexes());
  }

  public Map<At, byte[]> loadAll() throws IOException {
    Map<At, byte[]> all = new HashMap<>();
    columns().forEach(at -> all.put(at, load(at).join()));
    return all;
  }

  /** Changes a column in memory, and marks it. */
  public void change(At at, byte[] bson) {
    dirty.put(at, bson);
  }

  /** Saves what is marked. A mark ends when its save completes, whatever has happened since. */
  public CompletableFuture<Void> saveChanged() {
    List<CompletableFuture<?>> saves = new ArrayList<>();
    dirty.forEach(
        (at, bson) ->
            saves.add(
                saver
                    .saveBuffer(at.x(), at.z(), ByteBuffer.wrap(bson))
                    .whenComplete((done, failure) -> dirty.remove(at))));
    return CompletableFuture.allOf(saves.toArray(CompletableFuture<?>[]::new));
  }

  public void save(At at, byte[] bson) {
    change(at, bson);
    saveChanged().join();
  }

  /** Stops it without a flush, on a thread that is interrupted until it is abandoned. */
  void stop() throws InterruptedException {
    var stopped = new CompletableFuture<Void>();
    var thread = new Thread(() -> close(stopped));
    thread.start();
    stopped.orTimeout(30, TimeUnit.SECONDS);
    while (!stopped.isDone()) {
      thread.interrupt();
      thread.join(33);
    }
    stopped.join();
  }

  private void close(CompletableFuture<Void> stopped) {
    try {
      saveChanged().join();
      loader.close();
      saver.close();
      provider.close();
      stopped.complete(null);
    } catch (IOException | RuntimeException e) {
      stopped.completeExceptionally(e);
    }
  }

  private static byte[] bytesOf(ByteBuffer buffer) {
    if (buffer == null) {
      return null;
    }
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }
}
