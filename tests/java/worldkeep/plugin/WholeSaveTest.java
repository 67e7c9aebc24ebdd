package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static worldkeep.support.Checks.waitUntil;

import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.junit.jupiter.api.Test;
import worldkeep.standin.At;
import worldkeep.standin.RunningWorld;
import worldkeep.standin.Server;

class WholeSaveTest extends Site {
  private final Random random =
      new Random(Long.parseLong(Objects.toString(System.getenv("WORLDKEEP_TEST_SEED"), "1")));
  private final AtomicInteger changes = new AtomicInteger();
  private Map<At, byte[]> wanted;

  @Override
  String save() {
    return "dense";
  }

  /** Loads a column, which has to be as it was last saved, and then changes or removes it. */
  private void play(RunningWorld game) {
    At at =
        random.nextInt(4) == 0
            ? new At(-900 - random.nextInt(20), 0)
            : columns.get(random.nextInt(columns.size() / 2));
    assertArrayEquals(wanted.get(at), game.load(at).join(), at.toString());
    if (random.nextInt(10) == 0) {
      game.saver.removeBuffer(at.x(), at.z()).join();
      wanted.remove(at);
    } else {
      At other = columns.get(random.nextInt(columns.size()));
      wanted.put(at, marked(original.get(other), changes.get()));
      game.save(at, wanted.get(at));
    }
    changes.incrementAndGet();
  }

  private void awaitChanges(Future<?> playing) throws Exception {
    int enough = changes.get() + 20;
    waitUntil(() -> playing.isDone() || changes.get() >= enough);
  }

  @Test
  void everyColumnLoadsAsItWasAndTheExportHasTheChangesAndNoOthers() throws Exception {
    bypassProxy();
    Server server = boot();
    wanted = server.world().loadAll();
    assertColumns(original, wanted);
    IntStream.range(0, 60).forEach(i -> play(server.world()));
    server.stop();
    assertColumns(wanted, exported());
  }

  @Test
  void theSameThroughKillsLostLeasesFullDiskAndSecondServer() throws Exception {
    settings.put("CacheMiB", new BsonInt32(1));
    bypassProxy();
    Server server = boot();
    wanted = new HashMap<>(original);
    var over = new AtomicBoolean();
    var playing =
        CompletableFuture.runAsync(
            () -> {
              while (!over.get()) {
                play(server.world());
                LockSupport.parkNanos(20_000_000);
              }
            },
            work -> new Thread(work).start());
    try {
      for (int round = 0; round < 2; round++) {
        awaitChanges(playing);
        service.kill();
        service.start();
        awaitChanges(playing);
        expireLeases();
        awaitChanges(playing);
        Files.createFile(root.resolve("full"));
        waitUntil(() -> playing.isDone() || filesIn("spool").size() >= 10);
        Files.delete(root.resolve("full"));
        waitUntil(() -> server.command("worldkeep").contains(": connected"));
      }
      settings.put("Name", new BsonString("second"));
      assertRefused(prepare(root.resolve("original")), root.resolve("original"), "\"first\"");
    } finally {
      over.set(true);
      playing.join();
    }
    assertColumns(wanted, server.world().loadAll());
    server.stop();
    assertFalse(server.isAskedToStop(), server.log());
    assertEquals(List.of(), filesIn("spool"));
    assertColumns(wanted, exported());
  }
}
