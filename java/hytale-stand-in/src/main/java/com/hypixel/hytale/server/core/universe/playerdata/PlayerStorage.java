package com.hypixel.hytale.server.core.universe.playerdata;

import com.hypixel.hytale.component.Holder;
import com.hypixel.hytale.server.core.universe.world.storage.EntityStore;
import java.io.IOException;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

public interface PlayerStorage {
  CompletableFuture<Holder<EntityStore>> load(UUID uuid);

  CompletableFuture<Void> save(UUID uuid, Holder<EntityStore> holder, boolean required);

  CompletableFuture<Void> update(UUID uuid, Consumer<Holder<EntityStore>> edit);

  CompletableFuture<Void> remove(UUID uuid);

  Set<UUID> getPlayers() throws IOException;
}
