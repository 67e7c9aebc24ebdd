package worldkeep.hytale.storage;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import worldkeep.v1.Address;

/** Sees that each save is soon either stored or in the spool. Threads may share it. */
final class Spooler {
  // The game abandons a world that takes 30 seconds to stop.
  private static final Duration LONGEST_FLUSH = Duration.ofSeconds(20);
  private static final Duration LONGEST_SYNC = Duration.ofSeconds(5);
  private static final Duration LONGEST_IN_MEMORY = Duration.ofMillis(200);

  private final SaveQueue queue;
  private final Workers workers;
  private final Duration flushLimit;
  private CompletableFuture<Void> synced = CompletableFuture.completedFuture(null);

  Spooler(SaveQueue queue, Workers workers, Duration patience) {
    this.queue = queue;
    this.workers = workers;
    flushLimit = Collections.min(List.of(patience, LONGEST_FLUSH));
  }

  void step() throws IOException {
    queue.spool(LONGEST_IN_MEMORY, this::syncLater);
  }

  /** Makes the queued saves of those objects durable, and tells whether the service has them. */
  boolean flush(Predicate<Address> wanted) throws IOException {
    boolean stored = queue.await(wanted, flushLimit);
    if (!stored) {
      spoolAll();
    }
    return stored;
  }

  void spoolAll() throws IOException {
    queue.spool(Duration.ZERO, this::syncLater);
    CompletableFuture<Void> last;
    synchronized (this) {
      last = synced.copy();
    }
    last.completeOnTimeout(null, LONGEST_SYNC.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  // A sync takes longer than a write, and must not keep the next saves from their files.
  private synchronized void syncLater(Task sync) {
    synced = workers.after(synced, sync);
    synced.exceptionally(
        failure -> {
          workers.halt("writing the spool has failed: " + Workers.explain(failure));
          return null;
        });
  }
}
