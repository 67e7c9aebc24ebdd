package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static worldkeep.support.Checks.assertContains;
import static worldkeep.support.Checks.waitUntil;

import com.hypixel.hytale.server.core.util.BsonUtil;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import worldkeep.client.Addresses;
import worldkeep.standin.At;
import worldkeep.standin.RunningWorld;
import worldkeep.standin.Server;
import worldkeep.support.Proxy;
import worldkeep.v1.Address;
import worldkeep.v1.ListResponse;

class ClaimsTest extends Site {
  private static final Address WORLD = Addresses.world("default");

  @Test
  void playGoesOnAfterTheLeaseHasExpired() throws Exception {
    Server server = boot();
    RunningWorld game = server.world();
    Map<At, byte[]> wanted = game.loadAll();
    BsonDocument live = server.join(player);
    game.load(NEW).join();
    for (int mark = 1; mark <= 3; mark++) {
      for (At at : List.of(columns.get(0), columns.get(mark), NEW, new At(500, mark))) {
        game.save(at, marked(mark));
        wanted.put(at, marked(mark));
      }
      live.put("Mark", new BsonInt32(mark));
      server.save(player, false);
      expireLeases();
      waitUntil(() -> isClaimed(WORLD) && isClaimed(Addresses.player("default", player)));
    }
    assertTrue(server.isOnline(player));
    assertFalse(server.isAskedToStop());
    server.stop();
    assertColumns(wanted, exported());
    assertEquals(live, BsonUtil.readFromBytes(stored(Addresses.player("default", player))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"changed", "removed", "created", "changed while saved"})
  void anothersWriteWhileTheLeaseHadExpiredStaysAndStopsTheServer(String how) throws Exception {
    cacheNothing();
    Server server = bootQuiet();
    At at = how.equals("created") ? NEW : columns.get(0);
    server.world().load(at).join();
    Proxy.Gate leases = proxy.hold("OpenLease");
    Proxy.Gate commits = proxy.hold("Commit");
    if (how.endsWith("saved")) {
      server.world().save(at, marked(1));
      commits.awaitCall();
    }
    expireLeases();
    byte[] theirs = how.equals("removed") ? null : marked(7);
    overwrite(addressOf(at), theirs);
    server.world().load(at).join();
    commits.open();
    leases.open();
    waitUntil(server::isAskedToStop);
    server.world().change(at, marked(2));
    server.stop();
    assertContains("column " + at.x() + "," + at.z(), server.log());
    assertArrayEquals(theirs, stored(at));
    assertFalse(filesIn("set-aside").isEmpty());
    assertArrayEquals(theirs, boot().world().load(at).join());
  }

  @Test
  void forcedRollbackStaysAndStopsTheServer() throws Exception {
    Server server = bootQuiet();
    At at = columns.get(0);
    service.run("snapshot", "create", "before");
    server.world().save(at, marked(1));
    server.world().saver.flush();
    String area = "%d,%d,%1$d,%2$d".formatted(32 * at.x(), 32 * at.z());
    service.run("rollback", "--area=" + area, "--to", "before", "--force", "--yes");
    server.world().save(at, marked(2));
    waitUntil(server::isAskedToStop);
    server.stop();
    assertEquals(0, markOf(stored(at)));
    assertEquals(0, markOf(boot().world().load(at).join()));
  }

  @Test
  void secondServerIsRefusedWithTheNameOfTheFirst() throws Exception {
    Server first = boot();
    settings.put("Name", new BsonString("second"));
    Path copy = root.resolve("original");
    assertRefused(prepare(copy), copy, "is claimed by \"first\"");
    first.world().save(NEW, marked(1));
    first.stop();
    assertFalse(first.isAskedToStop());
    assertArrayEquals(marked(1), stored(NEW));
  }

  @Test
  void faultThatKeepsTheWorldFromBeingClaimedAgainStopsTheServer() throws Exception {
    beImpatient();
    Server server = boot();
    byte[] gap = ListResponse.newBuilder().addGaps("a table is lost").build().toByteArray();
    proxy.on("List", service -> List.of(gap));
    expireLeases();
    waitUntil(server::isAskedToStop);
    assertContains("a table is lost", server.log());
  }

  @Test
  void worldWhoseFolderIsMovedAwayKeepsItsFilesInWorldkeep() throws Exception {
    Server server = bootQuiet();
    server.removeWorld("default");
    Path away = Files.move(world, root.resolve("away"));
    server.stop();
    Files.move(away, world);
    assertColumns(original, boot().world().loadAll());
  }

  @Test
  void worldThatIsUnloadedCanBeEditedAndLoadedAgain() throws Exception {
    Server server = bootQuiet();
    Proxy.Gate answer = proxy.holdAnswer("Load");
    CompletableFuture<byte[]> slow = server.world().load(columns.get(0));
    answer.awaitCall();
    server.world().load(NEW).join();
    server.world().change(NEW, marked(1));
    server.removeWorld("default");
    waitUntil(() -> !isClaimed(WORLD));
    assertContains("not loaded", server.command("worldkeep"));
    answer.open();
    slow.join();
    overwrite(addressOf(NEW), marked(7));
    overwrite(addressOf(columns.get(0)), marked(7));
    assertArrayEquals(marked(7), server.loadWorld("default").load(NEW).join());
    assertArrayEquals(marked(7), server.world().load(columns.get(0)).join());
    server.world().change(NEW, marked(8));
    server.stop();
    assertArrayEquals(marked(8), stored(NEW));
  }
}
