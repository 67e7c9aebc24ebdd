package com.hypixel.hytale.server.core.command.system;

import com.hypixel.hytale.server.core.Message;
import java.util.ArrayList;
import java.util.List;

public final class CommandContext {
  public final List<String> lines = new ArrayList<>();

  public void sendMessage(Message message) {
    lines.add(message.text);
  }
}
