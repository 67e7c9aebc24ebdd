package com.hypixel.hytale.server.core.io;

import com.hypixel.hytale.server.core.Message;

public abstract class PacketHandler {
  public abstract void disconnect(Message reason);
}
