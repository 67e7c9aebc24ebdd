package worldkeep.hytale.storage;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import worldkeep.client.WorldkeepException;

/** The plugin's own threads, on which no interrupt from the game can cancel a call or a write. */
final class Workers {
  final Executor pool =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("worldkeep-%d").build());

  /** For work that never blocks. */
  final Executor computing =
      new ForkJoinPool(
          Runtime.getRuntime().availableProcessors(),
          ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);

  private final Game game;
  private final AtomicBoolean halted = new AtomicBoolean();
  private volatile boolean ended;

  Workers(Game game) {
    this.game = game;
  }

  /** Gives a failure's cause for a person. */
  static String explain(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof IOException) {
        return cause.getClass() == IOException.class ? cause.getMessage() : cause.toString();
      }
    }
    return WorldkeepException.of(failure).getMessage();
  }

  /** Stops the server, since play that cannot be saved must not go on. Only the first is told. */
  void halt(String why) {
    if (!ended && !halted.getAndSet(true)) {
      game.log(Level.SEVERE, "Stopping the server: " + why);
      game.stop();
    }
  }

  boolean hasEnded() {
    return ended;
  }

  boolean hasHalted() {
    return halted.get();
  }

  CompletableFuture<Void> start(Task task) {
    return after(CompletableFuture.completedFuture(null), task);
  }

  CompletableFuture<Void> after(CompletableFuture<?> first, Task task) {
    return first.handleAsync(
        (result, failure) -> {
          try {
            task.run();
            return null;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        pool);
  }

  /** Waits for the task without heeding interrupts. */
  void run(Task task) throws IOException {
    try {
      start(task).join();
    } catch (CompletionException e) {
      throw new IOException(explain(e), e.getCause());
    }
  }

  /** Runs the task until {@link #end}, with that pause between. A failure stops the server. */
  void repeat(Duration pause, String what, Task task) {
    pool.execute(
        () -> {
          while (!ended) {
            try {
              task.run();
              Uninterruptibles.sleepUninterruptibly(pause.toMillis(), TimeUnit.MILLISECONDS);
            } catch (IOException | RuntimeException | Error e) {
              halt(what + " has failed: " + explain(e));
              Uninterruptibles.sleepUninterruptibly(1, TimeUnit.SECONDS);
            }
          }
        });
  }

  void end() {
    ended = true;
  }
}
