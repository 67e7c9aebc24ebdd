package worldkeep.hytale.storage;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import worldkeep.client.Addresses;
import worldkeep.client.Contents;
import worldkeep.client.Lease;
import worldkeep.v1.Address;
import worldkeep.v1.Content;

/** The columns of one world, as the game's BSON. Threads may share it. */
public final class WorldStore {
  // The game handles a failed load under a lock that it holds while it asks for the load.
  private static final long FAILURE_DELAY_MILLIS = 250;
  private static final int MOST_REFUSED = 16;

  final WorldClaim claim;
  final Owner owner = new AsOwner();

  private final Parts parts;
  private final SaveQueue queue;
  private final ReentrantLock claiming = new ReentrantLock();
  // The game takes these for saved, so they must not load as what is stored.
  private final Map<Address, Content> refused = new ConcurrentHashMap<>();
  private final Object saving = new Object();
  private final AtomicLong loads = new AtomicLong();
  private final AtomicLong failedLoads = new AtomicLong();
  private final AtomicReference<String> lost = new AtomicReference<>();
  private volatile boolean open = true;
  private volatile int releases;

  WorldStore(WorldClaim claim, Parts parts) {
    this.claim = claim;
    this.parts = parts;
    queue = parts.queue();
  }

  /** Gives null only for a column that is known to be absent. It never fails at once. */
  public CompletableFuture<byte[]> load(int x, int z) {
    Address address = Addresses.column(claim.name, x, z);
    loads.incrementAndGet();
    Content recent = parts.recent().getIfPresent(address);
    CompletableFuture<byte[]> bson;
    if (lost.get() != null) {
      bson = CompletableFuture.failedFuture(new IOException(lost.get()));
    } else if (recent != null) {
      bson = CompletableFuture.supplyAsync(() -> Save.bsonOf(recent), parts.workers().computing);
    } else if (queue.has(address) || refused.containsKey(address)) {
      bson =
          CompletableFuture.completedFuture(address)
              .thenComposeAsync(this::loadUnstored, parts.workers().pool)
              .thenApply(Save::bsonOf);
    } else {
      bson = loadStored(address).thenApply(Save::bsonOf);
    }
    return bson.exceptionallyCompose(e -> failLater(address, e));
  }

  /** Queues a column. It does not wait for the service. */
  public void save(int x, int z, byte[] bson) {
    put(x, z, Contents.ofBson(bson));
  }

  /** Queues the removal of a column. */
  public void remove(int x, int z) {
    put(x, z, Save.REMOVAL);
  }

  /** Gives the x of each column in the high half of a number, and its z in the low. */
  public long[] indexes() throws IOException {
    Set<Address> all = new HashSet<>();
    parts.workers().run(() -> all.addAll(parts.service().list(claim.columns(), queue, this::has)));
    return all.stream()
        .map(Address::getColumn)
        .mapToLong(column -> (long) column.getX() << 32 | column.getZ() & 0xFFFFFFFFL)
        .sorted()
        .toArray();
  }

  /** Returns once all saves so far are stored, or else are in the spool. */
  public void flush() throws IOException {
    parts.workers().run(() -> parts.spooler().flush(this::has));
  }

  /** Flushes. The claim ends once the service has all the saves. */
  public void close() throws IOException {
    if (open) {
      try {
        flush();
      } finally {
        open = false;
      }
    }
  }

  /** Keeps the world claimed, and tells whether it had to be claimed anew. */
  boolean open() throws IOException {
    claiming.lock();
    try {
      boolean anew = !claim.isHeld();
      if (anew) {
        claim.take();
      }
      open = true;
      return anew;
    } finally {
      claiming.unlock();
    }
  }

  void releaseIfClosed() {
    if (!open && claiming.tryLock()) {
      try {
        if (!open && claim.isHeld() && queue.await(this::has, Duration.ZERO)) {
          claim.release();
          forget();
        }
      } finally {
        claiming.unlock();
      }
    }
  }

  String describe() {
    String state = isLost() ? "lost: " + lost.get() : claim.isHeld() ? "claimed" : "not loaded";
    return "World \"" + claim.name + "\": " + state + "; " + loads + " loads, of which "
        + failedLoads + " failed";
  }

  // Others may change the world from now on.
  private void forget() {
    synchronized (saving) {
      releases++;
      queue.forgetBases(this::has);
      refused.clear();
      parts.recent().asMap().keySet().removeIf(this::has);
    }
  }

  private boolean isLost() {
    return lost.get() != null;
  }

  private boolean has(Address address) {
    return address.hasColumn() && address.getColumn().getWorld().equals(claim.name);
  }

  private void put(int x, int z, Content content) {
    Address address = Addresses.column(claim.name, x, z);
    synchronized (saving) {
      parts.put(address, content, claim.unread());
      parts.recent().put(address, content);
      refused.remove(address);
    }
  }

  private CompletableFuture<Content> loadUnstored(Address address) {
    try {
      Content content = queue.find(address).map(Save::content).orElse(refused.get(address));
      return content != null ? CompletableFuture.completedFuture(content) : loadStored(address);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private CompletableFuture<Content> loadStored(Address address) {
    int releasesBefore = releases;
    return parts
        .service()
        .load(address)
        .thenApply(
            loaded -> {
              Content content = loaded.content().orElse(Save.REMOVAL);
              remember(address, content, Base.of(loaded), releasesBefore);
              return content;
            });
  }

  // A save, or the end of the claim, may have overtaken the load.
  private void remember(Address address, Content content, Base base, int releasesBefore) {
    synchronized (saving) {
      if (releases != releasesBefore) {
        return;
      }
      boolean newest = !queue.has(address) && !refused.containsKey(address);
      if (queue.addBase(address, base) && newest && !content.equals(Save.REMOVAL)) {
        parts.recent().put(address, content);
      }
    }
  }

  private CompletableFuture<byte[]> failLater(Address address, Throwable cause) {
    failedLoads.incrementAndGet();
    String why = Addresses.describe(address) + " cannot be loaded: " + Workers.explain(cause);
    var failed = new CompletableFuture<byte[]>();
    CompletableFuture.delayedExecutor(
            FAILURE_DELAY_MILLIS, TimeUnit.MILLISECONDS, parts.workers().pool)
        .execute(() -> failed.completeExceptionally(new IOException(why)));
    return failed;
  }

  private final class AsOwner implements Owner {
    @Override
    public boolean owns(Address address) {
      return has(address) || address.equals(Addresses.world(claim.name));
    }

    @Override
    public void reclaim(Lease lease) {
      if (isLost() || !claim.hasLapsed()) {
        return;
      }
      claiming.lock();
      try {
        if (claim.hasLapsed()) {
          claim.takeAgain(lease, queue.settledBases(WorldStore.this::has));
        }
      } catch (IOException e) {
        lose(Addresses.world(claim.name), "while the lease had ended, " + e.getMessage());
      } finally {
        claiming.unlock();
      }
    }

    @Override
    public Optional<String> lostBecause(Address address) {
      return Optional.ofNullable(lost.get());
    }

    @Override
    public void lose(Address address, String why) {
      if (lost.compareAndSet(null, why)) {
        parts.workers().halt("world \"" + claim.name + "\" is no longer this server's: " + why);
      }
    }

    @Override
    public void refused(Save save, String why) {
      synchronized (saving) {
        if (queue.isNewest(save)) {
          refused.put(save.address(), save.content());
        }
      }
      if (refused.size() > MOST_REFUSED) {
        parts.workers().halt("the service refuses column after column: " + why);
      }
    }
  }
}
