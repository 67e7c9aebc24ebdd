package com.hypixel.hytale.server.core.universe.world.storage;

import com.hypixel.hytale.component.Store;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

public abstract class BufferChunkSaver implements IChunkSaver {
  protected BufferChunkSaver(Store<ChunkStore> store) {}

  public abstract CompletableFuture<Void> saveBuffer(int x, int z, ByteBuffer buffer);

  public abstract CompletableFuture<Void> removeBuffer(int x, int z);
}
