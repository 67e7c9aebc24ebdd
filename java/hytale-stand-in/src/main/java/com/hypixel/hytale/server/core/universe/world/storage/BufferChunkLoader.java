package com.hypixel.hytale.server.core.universe.world.storage;

import com.hypixel.hytale.component.Holder;
import com.hypixel.hytale.component.Store;
import com.hypixel.hytale.server.core.util.BsonUtil;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

public abstract class BufferChunkLoader implements IChunkLoader {
  public BufferChunkLoader(Store<ChunkStore> store) {}

  public abstract CompletableFuture<ByteBuffer> loadBuffer(int x, int z);

  /** The game goes on to decode the document's components, which this does not. */
  @Override
  public CompletableFuture<Holder<ChunkStore>> loadHolder(int x, int z) {
    return loadBuffer(x, z)
        .thenApplyAsync(bson -> bson == null ? null : new Holder<>(BsonUtil.readFromBuffer(bson)));
  }
}
