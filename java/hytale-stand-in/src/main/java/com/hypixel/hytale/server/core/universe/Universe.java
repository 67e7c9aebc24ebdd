package com.hypixel.hytale.server.core.universe;

import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

public class Universe {
  /** The game has one for the process, and tests one for each thread that boots a server. */
  public static final ThreadLocal<Universe> CURRENT = new ThreadLocal<>();

  public final Map<UUID, PlayerRef> online = new ConcurrentHashMap<>();

  private final Path path;

  public Universe(Path path) {
    this.path = path;
  }

  public static Universe get() {
    return CURRENT.get();
  }

  public Path getPath() {
    return path;
  }

  public PlayerRef getPlayer(UUID uuid) {
    return online.get(uuid);
  }
}
