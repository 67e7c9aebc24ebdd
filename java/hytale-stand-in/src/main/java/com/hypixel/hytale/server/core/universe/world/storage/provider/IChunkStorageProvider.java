package com.hypixel.hytale.server.core.universe.world.storage.provider;

import com.hypixel.hytale.codec.lookup.BuilderCodecMapCodec;
import com.hypixel.hytale.component.Store;
import com.hypixel.hytale.server.core.universe.world.storage.BufferChunkLoader;
import com.hypixel.hytale.server.core.universe.world.storage.BufferChunkSaver;
import com.hypixel.hytale.server.core.universe.world.storage.ChunkStore;
import com.hypixel.hytale.server.core.universe.world.storage.IChunkLoader;
import com.hypixel.hytale.server.core.universe.world.storage.IChunkSaver;
import java.io.IOException;
import java.nio.file.Path;

public interface IChunkStorageProvider<D> {
  BuilderCodecMapCodec<IChunkStorageProvider<?>> CODEC = new BuilderCodecMapCodec<>();

  D initialize(Store<ChunkStore> store, boolean readOnly) throws IOException;

  boolean hasStoredChunks(Path savePath);

  IChunkLoader getLoader(D data, Store<ChunkStore> store) throws IOException;

  IChunkSaver getSaver(D data, Store<ChunkStore> store) throws IOException;

  void close(D data, Store<ChunkStore> store) throws IOException;

  void delete(D data, Store<ChunkStore> store) throws IOException;

  /** As the game's, it empties the old store while it copies, and deletes it whatever happens. */
  default <O> D migrateFrom(Store<ChunkStore> store, IChunkStorageProvider<O> old)
      throws IOException {
    O source = old.initialize(store, false);
    try {
      D target = initialize(store, false);
      var from = (BufferChunkLoader) old.getLoader(source, store);
      var to = (BufferChunkSaver) getSaver(target, store);
      var emptied = (BufferChunkSaver) old.getSaver(source, store);
      for (long index : from.getIndexes()) {
        int x = (int) (index >> 32);
        to.saveBuffer(x, (int) index, from.loadBuffer(x, (int) index).join()).join();
        emptied.removeBuffer(x, (int) index).join();
      }
      return target;
    } finally {
      old.delete(source, store);
    }
  }

  default boolean isSame(IChunkStorageProvider<?> other) {
    return getClass() == other.getClass();
  }
}
