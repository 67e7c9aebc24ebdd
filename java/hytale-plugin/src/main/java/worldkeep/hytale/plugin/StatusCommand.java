package worldkeep.hytale.plugin;

import com.hypixel.hytale.server.core.Message;
import com.hypixel.hytale.server.core.command.system.CommandContext;
import com.hypixel.hytale.server.core.command.system.basecommands.CommandBase;
import worldkeep.hytale.storage.Session;

/** The command {@code /worldkeep}. */
final class StatusCommand extends CommandBase {
  private final Session session;

  StatusCommand(Session session) {
    super("worldkeep", "Shows the state of the connection to worldkeep, and what waits for it");
    this.session = session;
  }

  @Override
  protected void executeSync(CommandContext context) {
    session.status().forEach(line -> context.sendMessage(Message.raw(line)));
  }
}
