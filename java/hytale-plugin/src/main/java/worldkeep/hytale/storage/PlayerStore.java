package worldkeep.hytale.storage;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.stream.Collectors;
import worldkeep.client.Addresses;
import worldkeep.client.Contents;
import worldkeep.client.Lease;
import worldkeep.client.Loaded;
import worldkeep.client.WorldkeepException;
import worldkeep.v1.Address;
import worldkeep.v1.ClaimRequest;
import worldkeep.v1.Content;
import worldkeep.v1.ListRequest;
import worldkeep.v1.LoadedObject;

/**
 * The players, as the game's BSON. A player is claimed from a load until it is offline and its last
 * save is stored, so the next server begins where this one ended. Threads may share it.
 */
public final class PlayerStore {
  // The game counts a player as online this soon after a load, and as offline after the last save.
  private static final Duration SETTLING = Duration.ofSeconds(1);

  /** Guarded by itself. */
  private static final class Player {
    final UUID uuid;
    final Address address;
    CompletableFuture<?> turn = CompletableFuture.completedFuture(null);
    CompletableFuture<?> call = turn; // the last claim or release, which no other may overtake
    int busy;
    int unreadSaves;
    Lease claimedUnder; // null if it is certainly not claimed
    Content content; // null unless it is claimed and loaded
    boolean unconfirmed; // it has yet to be claimed under that lease
    String lost;
    long saves;
    long lastLeaving = System.nanoTime() - SETTLING.toNanos();
    long lastUse;
    long lastOnline;
    boolean asked;
    boolean playing; // it has been online, and its last save may be still to come

    Player(UUID uuid, Address address) {
      this.uuid = uuid;
      this.address = address;
    }
  }

  final String group;
  final Owner owner = new AsOwner();

  private final Parts parts;
  private final Service service;
  private final SaveQueue queue;
  private final Duration patience;
  private final Map<UUID, Player> players = new ConcurrentHashMap<>();
  private final Set<Player> claimed = ConcurrentHashMap.newKeySet();

  PlayerStore(String group, Parts parts) {
    this.group = group;
    this.parts = parts;
    service = parts.service();
    queue = parts.queue();
    patience = service.settings.patience();
  }

  /** Gives null only for a player who is known to be new. Another server is asked to hand over. */
  public CompletableFuture<byte[]> load(UUID uuid) {
    Player player = playerOf(uuid);
    return inTurn(player, () -> withContent(player, Save::bsonOf));
  }

  /** Queues a player. {@code leaves} says that it is leaving a world, and perhaps the server. */
  public CompletableFuture<Void> save(UUID uuid, byte[] bson, boolean leaves) {
    Player player = playerOf(uuid);
    Content content = Contents.ofBson(bson);
    boolean online = parts.game().isOnline(uuid);
    synchronized (player) {
      if (player.unreadSaves == 0 && queue.baseOf(player.address).isPresent()) {
        if (online && player.claimedUnder == null && player.lost == null) {
          // The join has taken so long that the claim has ended.
          player.claimedUnder = service.lastLease();
          player.unconfirmed = true;
          player.content = content;
          claimed.add(player);
        }
        put(player, content);
        player.playing &= !leaves;
        player.lastLeaving = leaves ? System.nanoTime() : player.lastLeaving;
        return CompletableFuture.completedFuture(null);
      }
      player.unreadSaves++;
      return change(player, old -> content)
          .whenComplete(
              (done, failure) -> {
                synchronized (player) {
                  player.unreadSaves--;
                }
              });
    }
  }

  /** Replaces a player by what {@code edit} makes of it, which gets null for a new one. */
  public CompletableFuture<Void> update(UUID uuid, UnaryOperator<byte[]> edit) {
    return change(playerOf(uuid), old -> Contents.ofBson(edit.apply(Save.bsonOf(old))));
  }

  /** Queues the removal of a player. */
  public CompletableFuture<Void> remove(UUID uuid) {
    return change(playerOf(uuid), old -> Save.REMOVAL);
  }

  /** Gives all the players of the group. */
  public Set<UUID> list() throws IOException {
    var request = ListRequest.newBuilder().setPlayersOfGroup(group).build();
    Set<Address> all = new HashSet<>();
    parts.workers().run(() -> all.addAll(service.list(request, queue, owner::owns)));
    return all.stream().map(PlayerStore::uuidOf).collect(Collectors.toSet());
  }

  void asked(Address address) {
    Player player = playerOf(uuidOf(address));
    synchronized (player) {
      player.asked = player.claimedUnder != null;
    }
  }

  /** Releases those who have left, and claims again those whose lease has ended. */
  void step() {
    for (Player player : claimed) {
      boolean online = parts.game().isOnline(player.uuid);
      synchronized (player) {
        step(player, online, System.nanoTime());
      }
    }
  }

  private void step(Player player, boolean online, long now) {
    if (online) {
      player.playing |= now - player.lastLeaving > SETTLING.toNanos();
      player.lastUse = now;
      player.lastOnline = now;
    }
    if (player.busy > 0 || !player.call.isDone()) {
      return;
    }
    Duration linger = player.asked && !player.playing ? SETTLING : service.settings.lease();
    if (!online && now - player.lastUse >= linger.toNanos() && !queue.has(player.address)) {
      player.call = player.claimedUnder.commit(List.of(), List.of(player.address));
      player.claimedUnder = null;
      player.content = null;
      player.asked = false;
      player.playing = false;
      claimed.remove(player);
    } else if (online
        && player.content != null
        && (player.unconfirmed || player.claimedUnder.hasEnded())) {
      inTurn(player, () -> claimAgain(player));
    }
  }

  String describe() {
    return "Players of group \"" + group + "\": " + claimed.size() + " claimed";
  }

  private static UUID uuidOf(Address address) {
    return UUID.fromString(address.getPlayer().getUuid());
  }

  private Player playerOf(UUID uuid) {
    return players.computeIfAbsent(uuid, none -> new Player(uuid, Addresses.player(group, uuid)));
  }

  private <T> CompletableFuture<T> inTurn(Player player, Supplier<T> work) {
    synchronized (player) {
      player.busy++;
      CompletableFuture<T> turn =
          player.turn.thenApplyAsync(before -> finishing(player, work), parts.workers().pool);
      player.turn = turn.handle((result, failure) -> null);
      return turn.copy();
    }
  }

  private static <T> T finishing(Player player, Supplier<T> work) {
    try {
      return work.get();
    } finally {
      synchronized (player) {
        player.busy--;
        player.lastUse = System.nanoTime();
      }
    }
  }

  private CompletableFuture<Void> change(Player player, UnaryOperator<Content> edit) {
    return inTurn(player, () -> withContent(player, old -> put(player, edit.apply(old))));
  }

  private Void put(Player player, Content content) {
    parts.put(player.address, content, Base.ABSENT);
    player.content = player.content == null ? null : content;
    player.saves++;
    player.lastUse = System.nanoTime();
    return null;
  }

  // Runs `use` under the player's lock, once it is claimed and loaded.
  private <T> T withContent(Player player, Function<Content, T> use) {
    boolean fresh = false;
    for (int attempt = 0; attempt < 5; attempt++) {
      boolean online = parts.game().isOnline(player.uuid);
      synchronized (player) {
        if (player.lost != null && online) {
          throw new WorldkeepException(Status.Code.ABORTED, player.lost);
        }
        if (player.content != null
            && (fresh || online || !player.unconfirmed && player.claimedUnder.isCurrent())) {
          return use.apply(player.content);
        }
      }
      fresh = claimAndLoad(player);
    }
    throw new WorldkeepException(
        Status.Code.UNAVAILABLE, Addresses.describe(player.address) + " cannot be kept claimed");
  }

  // Returns false if it has to be done again.
  private boolean claimAndLoad(Player player) {
    awaitLastSave(player);
    long saves;
    synchronized (player) {
      saves = player.saves;
    }
    if (!queue.await(player.address::equals, patience)) {
      throw new WorldkeepException(
          Status.Code.UNAVAILABLE,
          "the last save of " + Addresses.describe(player.address) + " is not stored yet");
    }
    Lease lease = service.lease();
    synchronized (player) {
      player.claimedUnder = lease;
      player.content = null;
      claimed.add(player);
    }
    Loaded loaded;
    try {
      loaded = claim(player, lease, ClaimRequest.Mode.MODE_ASK);
    } catch (WorldkeepException e) {
      if (lease.hasEnded()) {
        return false;
      }
      throw e;
    }
    Content content = loaded.content().orElse(Save.REMOVAL);
    synchronized (player) {
      if (player.saves == saves) {
        queue.replaceBase(player.address, Base.of(loaded));
        player.content = content;
        player.unconfirmed = false;
        player.lost = null;
      }
      return player.saves == saves;
    }
  }

  // It stems from the earlier load, so it must not get the base of a new one.
  private void awaitLastSave(Player player) {
    while (true) {
      synchronized (player) {
        long idle = System.nanoTime() - player.lastOnline;
        if (!player.playing || idle > service.settings.lease().toNanos()) {
          return;
        }
      }
      if (parts.game().isOnline(player.uuid)) {
        return;
      }
      Uninterruptibles.sleepUninterruptibly(20, TimeUnit.MILLISECONDS);
    }
  }

  private Void claimAgain(Player player) {
    long saves;
    Optional<Base> base;
    synchronized (player) {
      saves = player.saves;
      base = queue.has(player.address) ? Optional.empty() : queue.baseOf(player.address);
    }
    Lease lease = service.lease();
    synchronized (player) {
      player.claimedUnder = lease;
      player.unconfirmed = true;
    }
    LoadedObject stored = claim(player, lease, ClaimRequest.Mode.MODE_TRY).object();
    boolean changed;
    synchronized (player) {
      player.unconfirmed = false;
      // If there is a save, its commit shows whether the player has changed.
      changed =
          player.saves == saves
              && base.filter(had -> !had.holdsAt(stored.getRevision().getNumber())).isPresent();
    }
    if (stored.hasClaimed()) {
      owner.lose(player.address, stored.getClaimed().getMessage());
    } else if (changed) {
      owner.lose(player.address, "it was changed by another writer while the lease had ended");
    }
    return null;
  }

  private Loaded claim(Player player, Lease lease, ClaimRequest.Mode mode) {
    CompletableFuture<?> earlier;
    synchronized (player) {
      earlier = player.call;
    }
    Service.await(earlier.handle((result, failure) -> null), patience);
    CompletableFuture<Loaded> claim = service.claim(lease, player.address, mode, patience);
    synchronized (player) {
      player.call = claim;
    }
    return Service.await(claim, patience.plusSeconds(5));
  }

  private final class AsOwner implements Owner {
    @Override
    public boolean owns(Address address) {
      return address.hasPlayer() && address.getPlayer().getGroup().equals(group);
    }

    @Override
    public Optional<String> lostBecause(Address address) {
      Player player = playerOf(uuidOf(address));
      synchronized (player) {
        return Optional.ofNullable(player.lost);
      }
    }

    @Override
    public void lose(Address address, String why) {
      Player player = playerOf(uuidOf(address));
      synchronized (player) {
        player.content = null;
        player.lost = why;
      }
      parts.game().log(Level.SEVERE, "Dropping " + Addresses.describe(address) + ": " + why);
      parts.game().disconnect(player.uuid, "Your progress can no longer be saved. Join again.");
    }

    @Override
    public void refused(Save save, String why) {
      lose(save.address(), why);
    }
  }
}
