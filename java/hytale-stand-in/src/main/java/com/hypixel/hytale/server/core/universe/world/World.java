package com.hypixel.hytale.server.core.universe.world;

import java.nio.file.Path;

public class World {
  private final Path savePath;
  private final WorldConfig config;

  public World(Path savePath, WorldConfig config) {
    this.savePath = savePath;
    this.config = config;
  }

  public Path getSavePath() {
    return savePath;
  }

  public WorldConfig getWorldConfig() {
    return config;
  }
}
