package worldkeep.standin;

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
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Columns a second through the plugin's loader, beside the stand-in's region files. It takes the
 * program, the plugin's jar, and a server's folder or a universe.
 */
public final class LoaderBenchmark {
  private static final int ROUNDS = 7;
  private static final long ROUND_NANOS = 400_000_000;
  private static final int IN_FLIGHT = 64;

  private final RunningWorld stock;
  private final List<At> columns;

  private LoaderBenchmark(RunningWorld stock) throws IOException {
    this.stock = stock;
    columns = stock.columns();
    System.out.printf("%d columns; medians of %d rounds%n", columns.size(), ROUNDS);
    rate(stock, IN_FLIGHT, 4 * ROUND_NANOS);
  }

  public static void main(String[] arguments) throws Exception {
    // On two cores the JVM would start a thread for each task, which slows the region files most.
    System.setProperty(
        "java.util.concurrent.ForkJoinPool.common.parallelism",
        Integer.toString(Math.max(2, Runtime.getRuntime().availableProcessors())));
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
      Server stock = new Server(scratch.resolve("stock")).boot(null);
      var benchmark = new LoaderBenchmark(stock.world());
      var jar = new PluginLoader(Path.of(arguments[1]));
      settings.put("Worlds", worlds);

      Files.writeString(folder.resolve("config.json"), settings.toJson());
      Server cached = new Server(scratch.resolve("plugin")).boot(jar);
      benchmark.warm("plugin", cached.world());
      cached.stop();

      settings.put("CacheMiB", new BsonInt32(0));
      Files.writeString(folder.resolve("config.json"), settings.toJson());
      Server uncached = new Server(scratch.resolve("plugin")).boot(jar);
      benchmark.warm("service", uncached.world());
      benchmark.cold(uncached.world(), service);
      uncached.stop();
      stock.stop();
    } finally {
      Folders.delete(scratch);
    }
  }

  private void warm(String name, RunningWorld plugin) {
    rate(plugin, IN_FLIGHT, 10 * ROUND_NANOS); // for the JVM's compiler
    for (int inFlight : new int[] {IN_FLIGHT, 1}) {
      double[] theirs = new double[ROUNDS];
      double[] ours = new double[ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        theirs[round] = rate(stock, inFlight, ROUND_NANOS);
        ours[round] = rate(plugin, inFlight, ROUND_NANOS);
      }
      print(name + (inFlight == 1 ? "_singly" : ""), ours, theirs);
    }
  }

  private void cold(RunningWorld plugin, ServiceProcess service) throws IOException {
    double[] theirs = new double[ROUNDS];
    double[] ours = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      theirs[round] = rate(stock, IN_FLIGHT, 0);
      service.kill();
      service.start();
      plugin.columns();
      ours[round] = rate(plugin, IN_FLIGHT, 0);
    }
    print("cold", ours, theirs);
  }

  // Loads all columns, again and again for at least that long.
  private double rate(RunningWorld world, int inFlight, long nanos) {
    Queue<CompletableFuture<?>> flying = new ArrayDeque<>();
    long start = System.nanoTime();
    long count = 0;
    do {
      for (At at : columns) {
        if (flying.size() == inFlight) {
          Objects.requireNonNull(flying.remove().join());
        }
        flying.add(world.loader.loadHolder(at.x(), at.z()));
      }
      count += columns.size();
    } while (System.nanoTime() - start < nanos);
    flying.forEach(each -> Objects.requireNonNull(each.join()));
    return 1e9 * count / (System.nanoTime() - start);
  }

  private static double median(double[] rates) {
    return Arrays.stream(rates).sorted().toArray()[ROUNDS / 2];
  }

  private static void print(String name, double[] ours, double[] theirs) {
    System.out.printf(
        Locale.ROOT, "%-26s %.2f (%.0f over %.0f a second)%n",
        name + "_vs_regions", median(ours) / median(theirs), median(ours), median(theirs));
  }
}
