package com.hypixel.hytale.server.core.command.system;

public abstract class AbstractCommand {
  public final String name;

  protected AbstractCommand(String name, String description) {
    this.name = name;
  }

  /** The stand-in's own. */
  public abstract void run(CommandContext context);
}
