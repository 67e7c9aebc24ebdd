package worldkeep.hytale.storage;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import worldkeep.client.Addresses;
import worldkeep.client.Lease;
import worldkeep.client.Loaded;
import worldkeep.v1.Address;
import worldkeep.v1.ClaimRequest;
import worldkeep.v1.ListRequest;
import worldkeep.v1.ListResponse;
import worldkeep.v1.ListWorldsResponse;
import worldkeep.v1.World;

/** This server's claim on one world, kept across leases. Threads may share it. */
final class WorldClaim {
  // How long a lease that a crash has left can outlast its time, after a restart of the service.
  private static final Duration GRACE = Duration.ofSeconds(5);

  final String name;

  private final Service service;
  private final Address target;
  private volatile Lease heldUnder;
  private volatile long since;
  private volatile World stored;
  private volatile CompletableFuture<?> release = CompletableFuture.completedFuture(null);

  WorldClaim(String name, Service service) {
    this.name = name;
    this.service = service;
    target = Addresses.world(name);
  }

  boolean isHeld() {
    return heldUnder != null;
  }

  /** Tells whether it was held under a lease that has ended. */
  boolean hasLapsed() {
    Lease lease = heldUnder;
    return lease != null && lease.hasEnded();
  }

  /** Gives the base of a column that the game saves without having loaded it. */
  Base unread() {
    return new Base(since, true);
  }

  /** Gives the group that the world's save was imported to, or an empty name. */
  String importedGroup() {
    return stored.getOrigin().getGroup();
  }

  /** Claims the world, waiting out a lease that a crash has left. */
  void take() throws IOException {
    Service.await(release, service.settings.patience());
    find();
    Lease lease = service.lease();
    Duration wait = service.settings.lease().plus(GRACE);
    Loaded answer = Service.await(service.claim(lease, target, ClaimRequest.Mode.MODE_WAIT, wait));
    if (answer.object().hasClaimed()) {
      throw new IOException(
          answer.object().getClaimed().getMessage() + ". That server is running; stop it first");
    }
    stored = find();
    since = answer.asOf().getNumber();
    heldUnder = lease;
  }

  /** Claims it under a new lease. Fails unless those columns are all as their bases say. */
  void takeAgain(Lease lease, Map<Address, Base> bases) throws IOException {
    if (find().getId() != stored.getId()) {
      throw new IOException("it has been replaced");
    }
    Loaded answer =
        Service.await(service.claim(lease, target, ClaimRequest.Mode.MODE_TRY, Duration.ZERO));
    if (answer.object().hasClaimed()) {
      throw new IOException(answer.object().getClaimed().getMessage());
    }
    Map<Address, Base> differing = new HashMap<>(bases);
    differing.values().removeIf(base -> base.holdsAt(0));
    Consumer<ListResponse.Entry> compare =
        entry -> {
          Base base = bases.get(entry.getAddress());
          if (base == null || entry.getDamaged() || base.holdsAt(entry.getRevision().getNumber())) {
            differing.remove(entry.getAddress());
          } else {
            differing.put(entry.getAddress(), base);
          }
        };
    Service.await(service.client.list(columns(), compare));
    if (!differing.isEmpty()) {
      String first = Addresses.describe(differing.keySet().iterator().next());
      throw new IOException(first + " was changed by another writer");
    }
    heldUnder = lease;
  }

  /** Begins to give it up. */
  void release() {
    release = heldUnder.commit(List.of(), List.of(target)).handle((revision, ended) -> null);
    heldUnder = null;
  }

  ListRequest columns() {
    return ListRequest.newBuilder().setColumnsOfWorld(name).build();
  }

  private World find() throws IOException {
    ListWorldsResponse all = service.listWorlds();
    String world = Addresses.describe(target);
    Optional<World> found =
        all.getWorldsList().stream().filter(each -> each.getName().equals(name)).findAny();
    if (found.isEmpty()) {
      List<String> names = all.getWorldsList().stream().map(World::getName).limit(20).toList();
      throw new IOException(
          "the service has no " + world + (names.isEmpty() ? "" : ", but " + names)
              + ". Run `worldkeep import` on the server's folder first. If the world has moved in"
              + " before, this is the wrong service, or it has to be restored");
    }
    if (found.get().getIncomplete()) {
      throw new IOException(world + " is incomplete. Let its import or restore finish");
    }
    for (ListWorldsResponse.Unfinished job : all.getJobsList()) {
      if (job.getWorldsList().contains(name)) {
        throw new IOException(
            world + " has an unfinished " + job.getKind() + ". See `worldkeep jobs`");
      }
    }
    return found.get();
  }
}
