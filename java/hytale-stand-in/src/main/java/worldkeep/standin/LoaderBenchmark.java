package worldkeep.standin;

import com.hypixel.hytale.server.core.universe.world.storage.BufferChunkLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Columns a second through the plugin's loader, beside the stand-in's region files. It takes the
 * program, the plugin's jar, and a server's folder or a universe.
 */
public final class LoaderBenchmark {
  private static final int ROUNDS = 7;
  private static final long ROUND_NANOS = 500_000_000;
  private static final int IN_FLIGHT = 64;

  private interface Load {
    CompletableFuture<?> of(BufferChunkLoader loader, int x, int z);
  }

  private final List<At> columns;

  private LoaderBenchmark(List<At> columns) {
    this.columns = columns;
  }

  public static void main(String[] arguments) throws Exception {
    Path save = Path.of(arguments[2]).toRealPath();
    Path universe = Files.exists(save.resolve("universe")) ? save.resolve("universe") : save;
    Path scratch = Files.createTempDirectory("worldkeep-");
    try (var service = new ServiceProcess(arguments[0], scratch.resolve("data"))) {
      Folders.copy(universe, scratch.resolve("stock/universe"));
      Folders.copy(universe, scratch.resolve("plugin/universe"));
      var worlds = new BsonDocument();
      for (BsonValue name : service.run("import", scratch.resolve("plugin")).getArray("worlds")) {
        worlds.put(name.asString().getValue(), name);
      }
      var settings = new BsonDocument("Service", new BsonString(service.start().address()));
      Path folder = Files.createDirectories(scratch.resolve("plugin/mods/worldkeep_Storage"));
      Files.writeString(folder.resolve("config.json"), settings.append("Worlds", worlds).toJson());
      Server stock = new Server(scratch.resolve("stock")).boot(null);
      Server plugin =
          new Server(scratch.resolve("plugin")).boot(new PluginLoader(Path.of(arguments[1])));
      new LoaderBenchmark(stock.world().columns()).run(stock.world(), plugin.world(), service);
      plugin.stop();
      stock.stop();
    } finally {
      Folders.delete(scratch);
    }
  }

  private void run(RunningWorld stock, RunningWorld plugin, ServiceProcess service)
      throws IOException {
    Load holders = BufferChunkLoader::loadHolder;
    for (RunningWorld world : List.of(stock, plugin)) {
      rate(world, holders, IN_FLIGHT, 10 * ROUND_NANOS); // for the JVM's compiler
    }
    System.out.printf("%d columns; medians of %d rounds%n", columns.size(), ROUNDS);
    double regions = compare("plugin_vs_regions", stock, plugin, holders, IN_FLIGHT);
    compare("buffers_vs_regions", stock, plugin, BufferChunkLoader::loadBuffer, IN_FLIGHT);
    compare("one_at_a_time_vs_regions", stock, plugin, holders, 1);
    double[] cold = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      service.kill();
      service.start();
      plugin.columns();
      cold[round] = rate(plugin, holders, IN_FLIGHT, 0);
    }
    print("cold_vs_regions", median(cold), regions);
  }

  private double compare(
      String name, RunningWorld stock, RunningWorld plugin, Load load, int wide) {
    double[] theirs = new double[ROUNDS];
    double[] ours = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      theirs[round] = rate(stock, load, wide, ROUND_NANOS);
      ours[round] = rate(plugin, load, wide, ROUND_NANOS);
    }
    print(name, median(ours), median(theirs));
    return median(theirs);
  }

  // Loads all columns, again and again for at least that long.
  private double rate(RunningWorld world, Load load, int inFlight, long nanos) {
    Queue<CompletableFuture<?>> flying = new ArrayDeque<>();
    long start = System.nanoTime();
    long count = 0;
    do {
      for (At at : columns) {
        if (flying.size() == inFlight) {
          Objects.requireNonNull(flying.remove().join());
        }
        flying.add(load.of(world.loader, at.x(), at.z()));
      }
      count += columns.size();
    } while (System.nanoTime() - start < nanos);
    flying.forEach(each -> Objects.requireNonNull(each.join()));
    return 1e9 * count / (System.nanoTime() - start);
  }

  private static double median(double[] rates) {
    return Arrays.stream(rates).sorted().toArray()[ROUNDS / 2];
  }

  private static void print(String name, double ours, double theirs) {
    System.out.printf(
        Locale.ROOT, "%-26s %.2f (%.0f over %.0f a second)%n", name, ours / theirs, ours, theirs);
  }
}
