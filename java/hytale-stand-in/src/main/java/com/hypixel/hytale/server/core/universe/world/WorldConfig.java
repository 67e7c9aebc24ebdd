package com.hypixel.hytale.server.core.universe.world;

import com.hypixel.hytale.server.core.universe.world.storage.provider.IChunkStorageProvider;

public class WorldConfig {
  private final IChunkStorageProvider<?> provider;

  public WorldConfig(IChunkStorageProvider<?> provider) {
    this.provider = provider;
  }

  public IChunkStorageProvider<?> getChunkStorageProvider() {
    return provider;
  }
}
