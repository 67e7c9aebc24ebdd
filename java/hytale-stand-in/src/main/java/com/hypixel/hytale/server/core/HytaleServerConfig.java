package com.hypixel.hytale.server.core;

import com.hypixel.hytale.server.core.universe.playerdata.PlayerStorageProvider;

public class HytaleServerConfig {
  private PlayerStorageProvider players;

  public PlayerStorageProvider getPlayerStorageProvider() {
    return players;
  }

  public void setPlayerStorageProvider(PlayerStorageProvider players) {
    this.players = players;
  }
}
