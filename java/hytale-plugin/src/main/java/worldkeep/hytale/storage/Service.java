package worldkeep.hytale.storage;

import io.grpc.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.logging.Level;
import worldkeep.client.Client;
import worldkeep.client.Lease;
import worldkeep.client.Loaded;
import worldkeep.client.WorldkeepException;
import worldkeep.v1.Address;
import worldkeep.v1.ClaimRequest;
import worldkeep.v1.Encoding;
import worldkeep.v1.ListRequest;
import worldkeep.v1.ListWorldsRequest;
import worldkeep.v1.ListWorldsResponse;
import worldkeep.v1.WorldsGrpc;

/** The service as this run has found it, and the server's one lease. Threads may share it. */
final class Service {
  final Client client;
  final Settings settings;
  final long epoch;

  private final Workers workers;
  private final Game game;
  private final Lease.Listener listener;
  private volatile Lease lease;
  private volatile boolean closed;

  Service(Settings settings, Workers workers, Game game, Lease.Listener listener) {
    this.settings = settings;
    this.workers = workers;
    this.game = game;
    this.listener = listener;
    client = settings.client().connect();
    try {
      epoch = listWorlds().getRevision().getEpoch();
    } catch (WorldkeepException e) {
      client.close();
      throw new WorldkeepException(
          e.code(),
          "the service at " + settings.service() + " cannot be used: " + e.getMessage()
              + ". Check that it runs, and the settings Service, Token, Tls and TlsCa");
    }
  }

  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw WorldkeepException.of(e);
    }
  }

  /** Waits at most so long. What it waits for goes on. */
  static <T> T await(CompletableFuture<T> future, Duration limit) {
    return await(future.copy().orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS));
  }

  /** Gives the lease, or opens another if that has ended. */
  synchronized Lease lease() {
    if (closed) {
      throw new WorldkeepException(Status.Code.CANCELLED, "the plugin has stopped");
    }
    Lease old = lease;
    if (old == null || old.hasEnded()) {
      if (old != null) {
        await(old.end()); // in case only its heartbeats were refused
      }
      lease = await(client.openLease(settings.lease(), listener));
      if (old != null) {
        game.log(Level.WARNING, "The lease had ended. Claiming everything again under a new one");
      }
    }
    return lease;
  }

  /** Gives the newest lease without waiting, though it may have ended. */
  Lease lastLease() {
    return lease;
  }

  /** Tells what is wrong with the service, if anything is known to be. */
  Optional<String> trouble() {
    Optional<String> delay = lease.delay().map(WorldkeepException::getMessage);
    return delay.isPresent() || lease.isCurrent() ? delay : Optional.of("it does not answer");
  }

  ListWorldsResponse listWorlds() {
    var all = ListWorldsRequest.getDefaultInstance();
    return await(client.call(WorldsGrpc.getListWorldsMethod(), all));
  }

  CompletableFuture<Loaded> load(Address address) {
    // The patience is for retries, and the further second for the last of them to say why.
    return client
        .load(address, Encoding.ENCODING_HYTALE_ZSTD)
        .orTimeout(settings.patience().toMillis() + 1000, TimeUnit.MILLISECONDS)
        .thenApply(this::ofThisEpoch);
  }

  CompletableFuture<Loaded> claim(Lease by, Address target, ClaimRequest.Mode mode, Duration wait) {
    return by.claim(List.of(target), Encoding.ENCODING_HYTALE_ZSTD, mode, wait)
        .thenApply(answers -> ofThisEpoch(answers.get(0)));
  }

  /** Gives all that exists, with what is queued. */
  Set<Address> list(ListRequest request, SaveQueue queue, Predicate<Address> isListed) {
    Map<Address, Boolean> queued = new HashMap<>(queue.existence(isListed));
    Set<Address> all = new HashSet<>();
    await(client.list(request, entry -> all.add(entry.getAddress())));
    queued.putAll(queue.existence(isListed));
    queued.forEach(
        (address, exists) -> {
          if (exists) {
            all.add(address);
          } else {
            all.remove(address);
          }
        });
    return all;
  }

  void close() {
    closed = true;
    if (lease != null) {
      lease.end().orTimeout(2, TimeUnit.SECONDS).exceptionally(expires -> null).join();
    }
    client.close();
  }

  private Loaded ofThisEpoch(Loaded loaded) {
    if (loaded.asOf().getEpoch() != epoch) {
      String why = "the service now has another universe, or one that was restored from a backup";
      workers.halt(why);
      throw new WorldkeepException(Status.Code.FAILED_PRECONDITION, why);
    }
    return loaded;
  }
}
