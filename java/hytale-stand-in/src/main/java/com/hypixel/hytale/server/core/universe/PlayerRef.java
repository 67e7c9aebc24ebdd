package com.hypixel.hytale.server.core.universe;

import com.hypixel.hytale.component.Holder;
import com.hypixel.hytale.server.core.io.PacketHandler;
import com.hypixel.hytale.server.core.universe.world.storage.EntityStore;

public class PlayerRef {
  public final Holder<EntityStore> holder;

  private final PacketHandler connection;

  public PlayerRef(Holder<EntityStore> holder, PacketHandler connection) {
    this.holder = holder;
    this.connection = connection;
  }

  public PacketHandler getPacketHandler() {
    return connection;
  }
}
