package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static worldkeep.support.Checks.assertContains;
import static worldkeep.support.Checks.failureOf;
import static worldkeep.support.Checks.waitUntil;

import com.hypixel.hytale.component.Holder;
import com.hypixel.hytale.server.core.universe.playerdata.PlayerStorage;
import com.hypixel.hytale.server.core.universe.world.storage.EntityStore;
import com.hypixel.hytale.server.core.util.BsonUtil;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import worldkeep.client.Addresses;
import worldkeep.standin.Server;
import worldkeep.support.Proxy;
import worldkeep.v1.Address;
import worldkeep.v1.LeasesGrpc;
import worldkeep.v1.RevokeClaimsRequest;

class PlayersTest extends Site {
  private static final UUID NEWCOMER = new UUID(1, 2);

  private static Address addressOf(UUID uuid) {
    return Addresses.player("default", uuid);
  }

  private static void mark(BsonDocument document, int mark) {
    document.put("Mark", new BsonInt32(mark));
  }

  private static int markIn(BsonDocument document) {
    return document.getInt32("Mark", new BsonInt32(0)).getValue();
  }

  private int storedMark(UUID uuid) {
    return markIn(BsonUtil.readFromBytes(stored(addressOf(uuid))));
  }

  @Test
  void playerIsEmptyOnlyIfAbsent() throws Exception {
    Path file = folder.resolve("universe/players/" + player + ".json");
    BsonDocument before = BsonDocument.parse(Files.readString(file));
    UUID damaged = new UUID(3, 4);
    Files.writeString(file.resolveSibling(damaged + ".json"), "{\"Compo");
    assertRefused("Mend it");
    assertThrows(IOException.class, () -> service.run("import", folder));
    Server server = boot();
    assertEquals(before, server.join(player));
    assertEquals(new BsonDocument(), server.join(NEWCOMER));
    assertContains(damaged.toString(), failureOf(server.players().load(damaged)).getMessage());

    Proxy.Gate commits = proxy.hold("Commit");
    server.leave(NEWCOMER);
    server.players().remove(player).join();
    assertEquals(Set.of(NEWCOMER, damaged), server.players().getPlayers());
    assertEquals(new BsonDocument(), server.players().load(player).join().document);
    commits.open();
    waitUntil(() -> stored(addressOf(player)) == null);
  }

  @Test
  void playerIsHandedOverWithTheLastSaveAndOnlyOnceOffline() throws Exception {
    Server first = boot();
    beImpatient();
    Server second = bootSecond();
    BsonDocument live = first.join(player);
    mark(live, 1);
    first.save(player, true); // a change of world
    assertEquals(1, markIn(first.join(player))); // a second login
    assertContains("\"first\"", failureOf(second.players().load(player)).getMessage());

    mark(live, 2);
    Proxy.Gate commits = proxy.hold("Commit");
    first.leave(player);
    commits.awaitCall();
    var joining = second.players().load(player);
    waitUntil(() -> claims().getClaimsList().stream().anyMatch(claim -> claim.getWaiting() > 0));
    commits.open();
    assertEquals(2, markIn(joining.join().document));
    mark(second.join(player), 3);

    first.players().save(player, new Holder<>(live), true).join(); // one that comes too late
    waitUntil(() -> filesIn("set-aside").size() == 1);
    second.leave(player);
    assertEquals(3, markIn(first.join(player)));
    assertFalse(first.isAskedToStop() || second.isAskedToStop());
  }

  @Test
  void saveKeepsTheStateAtTheCallAndUpdatesAllApplyAndTheClaimsEnd() throws Exception {
    Server server = boot();
    PlayerStorage players = server.players();
    var holder = new Holder<EntityStore>(BsonDocument.parse("{Components: {}, Mark: 1}"));
    players.save(NEWCOMER, holder, false);
    mark(holder.document, 2);
    CompletableFuture<Void> saved = players.save(NEWCOMER, holder, false);
    mark(holder.document, 3);
    saved.join();
    List<CompletableFuture<Void>> updates =
        IntStream.range(0, 20)
            .parallel()
            .mapToObj(i -> players.update(player, p -> mark(p.document, markIn(p.document) + 1)))
            .toList();
    updates.forEach(CompletableFuture::join);
    Holder<EntityStore> offline = players.load(player).join();
    players.load(new UUID(5, 6)).join();
    waitUntil(() -> claims().getClaimsCount() == 1);
    assertEquals(2, storedMark(NEWCOMER));
    assertEquals(20, storedMark(player));

    mark(offline.document, 21);
    players.save(player, offline, false).join();
    waitUntil(() -> storedMark(player) == 21);
  }

  @Test
  void lateSaveOfDroppedPlayerDoesNotGetTheBaseOfNewLoad() throws Exception {
    Server server = boot();
    BsonDocument live = server.join(player);
    server.delaySavesOfLeavers();
    mark(live, 7);
    byte[] theirs = BsonUtil.writeToBytes(live);
    mark(live, 1);
    Proxy.Gate leases = proxy.hold("OpenLease");
    expireLeases();
    overwrite(addressOf(player), theirs);
    leases.open();
    waitUntil(() -> !server.isOnline(player));
    var loading = server.players().load(player);
    loading.copy().completeOnTimeout(null, 500, TimeUnit.MILLISECONDS).join();
    server.players().save(player, new Holder<>(live), true).join();
    assertEquals(7, markIn(loading.join().document));
    server.stop();
    assertEquals(7, storedMark(player));
  }

  @Test
  void playerWhoseJoinOutlastsTheClaimIsClaimedAgain() throws Exception {
    Server server = boot();
    Holder<EntityStore> loaded = server.players().load(player).join();
    waitUntil(() -> !isClaimed(addressOf(player)));
    server.admit(player, loaded);
    server.save(player, false);
    waitUntil(() -> isClaimed(addressOf(player)));
    server.leave(player);
    waitUntil(() -> !isClaimed(addressOf(player)));
    assertEquals(List.of(), filesIn("set-aside"));
  }

  @Test
  void saveAfterTheStopIsCommittedAtTheNextStart() throws Exception {
    Server server = boot();
    BsonDocument live = server.join(player);
    server.stop();
    mark(live, 1);
    server.players().save(player, new Holder<>(live), true).join();
    assertEquals(1, markIn(boot().join(player)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void playerWhomAnotherHasChangedIsSentAwayAndTheChangeStays(boolean forced) throws Exception {
    Server server = boot();
    BsonDocument live = server.join(player);
    mark(live, 7);
    byte[] theirs = BsonUtil.writeToBytes(live);
    mark(live, 1);
    Proxy.Gate leases = proxy.hold("OpenLease");
    if (forced) {
      var take = RevokeClaimsRequest.newBuilder().addTargets(addressOf(player)).build();
      client.call(LeasesGrpc.getRevokeClaimsMethod(), take).join();
    } else {
      expireLeases();
    }
    overwrite(addressOf(player), theirs);
    leases.open();
    waitUntil(() -> !server.isOnline(player) && filesIn("set-aside").size() == 1);
    assertEquals(7, markIn(server.join(player)));
    assertFalse(server.isAskedToStop());
  }
}
