package worldkeep.plugin;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import worldkeep.standin.At;
import worldkeep.standin.Server;

/** A game in a process of its own. It takes a server's folder. */
final class Builder {
  static final int SAVES_A_SECOND = 50;

  private Builder() {}

  /** Marks column after column with a rising number, and prints each once it is saved. */
  public static void main(String[] arguments) throws Exception {
    var server = new Server(Path.of(arguments[0])).boot(Site.PLUGIN);
    Map<At, byte[]> loaded = server.world().loadAll();
    List<At> columns = server.world().columns();
    for (int mark = 1; mark < 10_000; mark++) {
      At at = columns.get(mark % columns.size());
      server.world().save(at, Site.marked(loaded.get(at), mark));
      System.out.println(at.x() + " " + at.z() + " " + mark);
      Thread.sleep(1000 / SAVES_A_SECOND);
    }
  }
}
