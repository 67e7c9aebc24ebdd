package com.hypixel.hytale.server.core.universe.world.storage;

import it.unimi.dsi.fastutil.longs.LongList;
import java.io.Closeable;
import java.io.IOException;

public interface IChunkSaver extends Closeable {
  LongList getIndexes() throws IOException;

  void flush() throws IOException;
}
