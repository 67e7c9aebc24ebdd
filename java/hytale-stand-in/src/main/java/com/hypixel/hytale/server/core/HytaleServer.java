package com.hypixel.hytale.server.core;

public class HytaleServer {
  /** The game has one for the process, and tests one for each thread that boots a server. */
  public static final ThreadLocal<HytaleServer> CURRENT = new ThreadLocal<>();

  private final HytaleServerConfig config = new HytaleServerConfig();
  private volatile boolean shuttingDown;

  public static HytaleServer get() {
    return CURRENT.get();
  }

  public HytaleServerConfig getConfig() {
    return config;
  }

  public void shutdownServer(ShutdownReason reason) {
    shuttingDown = true;
  }

  public boolean isShuttingDown() {
    return shuttingDown;
  }
}
