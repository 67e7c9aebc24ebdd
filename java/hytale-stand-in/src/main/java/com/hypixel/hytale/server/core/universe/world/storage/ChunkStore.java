package com.hypixel.hytale.server.core.universe.world.storage;

import com.hypixel.hytale.server.core.universe.world.World;

public class ChunkStore {
  private final World world;

  public ChunkStore(World world) {
    this.world = world;
  }

  public World getWorld() {
    return world;
  }
}
