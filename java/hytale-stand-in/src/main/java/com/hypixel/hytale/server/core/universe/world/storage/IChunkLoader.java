package com.hypixel.hytale.server.core.universe.world.storage;

import com.hypixel.hytale.component.Holder;
import it.unimi.dsi.fastutil.longs.LongList;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

public interface IChunkLoader extends Closeable {
  CompletableFuture<Holder<ChunkStore>> loadHolder(int x, int z);

  LongList getIndexes() throws IOException;
}
