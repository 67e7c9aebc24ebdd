package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static worldkeep.support.Checks.assertContains;
import static worldkeep.support.Checks.failureOf;
import static worldkeep.support.Checks.waitUntil;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.junit.jupiter.api.Test;
import worldkeep.standin.Folders;
import worldkeep.standin.RunningWorld;
import worldkeep.standin.Server;
import worldkeep.support.Checks;
import worldkeep.support.Proxy;
import worldkeep.v1.Encoding;

class SavesTest extends Site {
  private long revision() {
    return client.load(addressOf(NEW), Encoding.ENCODING_HYTALE).join().asOf().getNumber();
  }

  /** Marks the first columns with 1 while the service is down, and stops the game. */
  private void spool(int count) throws Exception {
    beImpatient();
    Server server = bootQuiet();
    server.world().loadAll();
    service.kill();
    columns.stream().limit(count).forEach(at -> server.world().change(at, marked(1)));
    server.stop();
    assertContains("Not all saves are in worldkeep", server.log());
    assertEquals(count, filesIn("spool").size());
    service.start();
    expireLeases();
  }

  @Test
  void changeJustAfterSaveIsStoredThoughTheServiceIsSlow() throws Exception {
    Server server = bootQuiet();
    Proxy.Gate commits = proxy.hold("Commit");
    server.world().change(NEW, marked(1));
    CompletableFuture<Void> first = server.world().saveChanged();
    commits.awaitCall();
    server.world().change(NEW, marked(2));
    commits.open();
    first.join();
    server.stop();
    assertArrayEquals(marked(2), stored(NEW));
  }

  @Test
  void commitWhoseAnswerIsLostIsAppliedOnce() throws Exception {
    RunningWorld game = bootQuiet().world();
    long before = revision();
    game.load(NEW).join();
    Proxy.Gate answer = proxy.dropAnswer("Commit");
    game.save(NEW, marked(1));
    answer.awaitCall();
    game.save(NEW, marked(2));
    service.kill();
    service.start();
    expireLeases();
    answer.open();
    game.saver.flush();
    assertArrayEquals(marked(2), stored(NEW));
    assertEquals(before + 2, revision());
  }

  @Test
  void invalidColumnIsSetAsideAndTheOthersAreStored() throws Exception {
    cacheNothing();
    Server server = bootQuiet();
    RunningWorld game = server.world();
    Proxy.Gate commits = proxy.hold("Commit");
    game.save(columns.get(0), marked(1));
    commits.awaitCall();
    byte[] broken = {1, 2, 3};
    game.save(columns.get(1), marked(1));
    game.save(NEW, broken);
    game.save(columns.get(2), marked(1));
    commits.open();
    game.saver.flush();
    columns.stream().limit(3).forEach(at -> assertArrayEquals(marked(1), stored(at)));
    assertContains("A save of column -1000,-2000 of world \"default\" is not stored", server.log());
    assertEquals(1, filesIn("set-aside").size());
    assertArrayEquals(broken, game.load(NEW).join());
    game.save(NEW, marked(2));
    game.saver.flush();
    assertArrayEquals(marked(2), game.load(NEW).join());
    assertFalse(server.isAskedToStop());

    columns.stream().limit(20).forEach(at -> game.save(at, broken));
    waitUntil(server::isAskedToStop);
  }

  @Test
  void stopUnderInterruptsStoresAllAndReleasesTheClaims() throws Exception {
    Server server = bootQuiet();
    proxy.on("Commit", service -> {
      Thread.sleep(200);
      return service.get();
    });
    columns.forEach(at -> server.world().change(at, marked(original.get(at), 1)));
    server.stop();
    columns.forEach(at -> assertArrayEquals(marked(original.get(at), 1), stored(at)));
    assertEquals(0, claims().getLeasesCount());
    assertEquals(List.of(), filesIn("spool"));
  }

  @Test
  void stopWithoutServiceEndsInTimeByDefaultAndTheNextStartCommitsTheSpool() throws Exception {
    Server server = bootQuiet();
    server.join(player).put("Mark", new BsonInt32(1));
    service.kill();
    server.world().change(NEW, marked(1));
    server.world().saver.removeBuffer(columns.get(0).x(), columns.get(0).z());
    server.stop();
    assertContains("Saves wait in the spool", server.log());
    service.start();

    Server next = boot();
    assertArrayEquals(marked(1), next.world().load(NEW).join());
    assertTrue(next.join(player).containsKey("Mark"));
    next.stop();
    assertArrayEquals(marked(1), stored(NEW));
    assertNull(stored(columns.get(0)));
    assertEquals(List.of(), filesIn("spool"));
    assertEquals(List.of(), filesIn("set-aside"));
  }

  @Test
  void spooledSaveFollowsAnEarlierOneThatWasAppliedUnanswered() throws Exception {
    beImpatient();
    Server server = bootQuiet();
    server.world().load(NEW).join();
    Proxy.Gate answer = proxy.dropAnswer("Commit");
    server.world().save(NEW, marked(1));
    answer.awaitCall();
    server.world().save(NEW, marked(2));
    server.stop();
    assertArrayEquals(marked(1), stored(NEW));
    boot().stop();
    assertArrayEquals(marked(2), stored(NEW));
  }

  @Test
  void spoolThatIsCutShortOrOutdatedOverwritesNothingAndIsKept() throws Exception {
    spool(4);
    overwrite(addressOf(columns.get(0)), marked(7));
    overwrite(addressOf(columns.get(1)), null);
    Path torn = own("spool/000000000000099.save");
    byte[] whole = Files.readAllBytes(filesIn("spool").get(0));
    Files.write(torn, Arrays.copyOf(whole, whole.length - 1));
    Server server = boot();
    server.stop();
    assertArrayEquals(marked(7), stored(columns.get(0)));
    assertNull(stored(columns.get(1)));
    assertArrayEquals(marked(1), stored(columns.get(2)));
    assertArrayEquals(marked(1), stored(columns.get(3)));
    assertContains("is cut short", server.log());
    assertContains("has changed in worldkeep since", server.log());
    assertEquals(3, filesIn("set-aside").size());

    for (Path file : filesIn("set-aside")) {
      Files.move(file, own("apply").resolve(file.getFileName()));
    }
    boot().stop();
    assertArrayEquals(marked(1), stored(columns.get(0)));
    assertArrayEquals(marked(1), stored(columns.get(1)));
    assertEquals(List.of(), filesIn("apply"));
    assertEquals(1, filesIn("set-aside").size());
  }

  @Test
  void spoolOfAnotherEpochIsKept() throws Exception {
    spool(1);
    service.kill();
    Folders.delete(root.resolve("data"));
    service.run("import", root.resolve("original"));
    service.start();
    Server server = boot();
    server.stop();
    assertContains("another universe", server.log());
    assertArrayEquals(original.get(columns.get(0)), stored(columns.get(0)));
    assertEquals(1, filesIn("set-aside").size());
  }

  @Test
  void anotherUniverseAtTheSameAddressStopsTheServerAndShowsNothingAsAbsent() throws Exception {
    cacheNothing();
    beImpatient();
    Server server = bootQuiet();
    server.world().save(NEW, marked(1));
    server.world().saver.flush();
    service.kill();
    Folders.delete(root.resolve("data"));
    service.run("import", root.resolve("original"));
    service.start();
    assertContains("cannot be loaded", failureOf(server.world().load(NEW)).getMessage());
    assertTrue(server.isAskedToStop());
  }

  @Test
  void serverStopsIfTheSpoolCannotBeWrittenAndStillCommitsWhatItCan() throws Exception {
    Server server = bootQuiet();
    Files.delete(own("spool"));
    Proxy.Gate commits = proxy.hold("Commit");
    server.world().save(NEW, marked(1));
    waitUntil(server::isAskedToStop);
    assertContains("writing the spool has failed", server.log());
    commits.open();
    server.stop();
    assertArrayEquals(marked(1), stored(NEW));
  }

  @Test
  void revokedTokenStopsTheServerAndNewOneCommitsTheSpool() throws Exception {
    beImpatient();
    bypassProxy();
    service.kill();
    settings.put("Token", new BsonString(Checks.newToken(service, "old")));
    String renewed = Checks.newToken(service, "new");
    service.start(Checks.tlsFlags(Files.createDirectories(own("")), "ca", "127.0.0.1"));
    settings.put("TlsCa", new BsonString("ca.pem"));
    Server server = boot();
    service.run("token", "revoke", "old");
    server.world().save(NEW, marked(1));
    waitUntil(server::isAskedToStop);
    server.stop();
    assertRefused("cannot be used");
    settings.put("Token", new BsonString(renewed));
    boot().stop();
    assertArrayEquals(marked(1), exported().get(NEW));
  }
}
