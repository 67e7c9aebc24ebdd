package worldkeep.hytale.plugin;

import com.hypixel.hytale.component.Holder;
import com.hypixel.hytale.server.core.universe.playerdata.PlayerStorage;
import com.hypixel.hytale.server.core.universe.playerdata.PlayerStorageProvider;
import com.hypixel.hytale.server.core.universe.world.storage.EntityStore;
import com.hypixel.hytale.server.core.util.BsonUtil;
import java.io.IOException;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import worldkeep.hytale.storage.PlayerStore;

/** The player storage "Worldkeep". */
final class PlayerProvider implements PlayerStorageProvider, PlayerStorage {
  private final PlayerStore players;

  PlayerProvider(PlayerStore players) {
    this.players = players;
  }

  @Override
  public PlayerStorage getPlayerStorage() {
    return this;
  }

  @Override
  public CompletableFuture<Holder<EntityStore>> load(UUID uuid) {
    return players.load(uuid).thenApply(PlayerProvider::decode);
  }

  // The holder shares the live player's components, so it is encoded before this returns.
  @Override
  public CompletableFuture<Void> save(UUID uuid, Holder<EntityStore> holder, boolean required) {
    return players.save(uuid, encode(holder), required);
  }

  @Override
  public CompletableFuture<Void> update(UUID uuid, Consumer<Holder<EntityStore>> edit) {
    return players.update(
        uuid,
        bson -> {
          Holder<EntityStore> holder = decode(bson);
          edit.accept(holder);
          return encode(holder);
        });
  }

  @Override
  public CompletableFuture<Void> remove(UUID uuid) {
    return players.remove(uuid);
  }

  @Override
  public Set<UUID> getPlayers() throws IOException {
    return players.list();
  }

  private static Holder<EntityStore> decode(byte[] bson) {
    return EntityStore.REGISTRY.deserialize(
        bson == null ? new BsonDocument() : BsonUtil.readFromBytes(bson));
  }

  private static byte[] encode(Holder<EntityStore> holder) {
    return BsonUtil.writeToBytes(EntityStore.REGISTRY.serialize(holder));
  }
}
