package com.hypixel.hytale.server.core.command.system;

import java.util.HashMap;
import java.util.Map;

public class CommandRegistry {
  public final Map<String, AbstractCommand> commands = new HashMap<>();

  public CommandRegistration registerCommand(AbstractCommand command) {
    commands.put(command.name, command);
    return new CommandRegistration();
  }
}
