package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static worldkeep.support.Checks.assertContains;
import static worldkeep.support.Checks.failureOf;
import static worldkeep.support.Checks.waitUntil;

import com.google.protobuf.ByteString;
import com.hypixel.hytale.server.core.util.BsonUtil;
import io.grpc.Status;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import worldkeep.client.Addresses;
import worldkeep.standin.At;
import worldkeep.standin.RunningWorld;
import worldkeep.standin.Server;
import worldkeep.support.Checks;
import worldkeep.support.Proxy;
import worldkeep.v1.LeasesGrpc;
import worldkeep.v1.ListResponse;
import worldkeep.v1.LoadResponse;
import worldkeep.v1.LoadedObject;
import worldkeep.v1.MarkWorldRequest;
import worldkeep.v1.RevokeClaimsRequest;
import worldkeep.v1.WorldsGrpc;

class LoadsTest extends Site {
  private void answerWith(UnaryOperator<LoadedObject.Builder> outcome) {
    proxy.on("Load", service -> {
      var response = LoadResponse.parseFrom(service.get().get(0)).toBuilder();
      outcome.apply(response.getObjectsBuilder(0));
      return List.of(response.build().toByteArray());
    });
  }

  @Test
  void onlyAnAbsentColumnIsNull() throws Exception {
    beImpatient();
    Server server = bootQuiet();
    RunningWorld game = server.world();
    At home = columns.get(0);
    assertNull(game.load(NEW).join());
    var failure = LoadedObject.Failure.newBuilder().setCode(15).setMessage("a bad checksum");
    answerWith(object -> object.setDamaged(failure));
    assertContains("a bad checksum", failureOf(game.load(home)).getMessage());
    answerWith(object -> object.setFailed(failure));
    assertContains("a bad checksum", failureOf(game.load(home)).getMessage());
    answerWith(LoadedObject.Builder::clearOutcome);
    assertContains("no known outcome", failureOf(game.load(home)).getMessage());
    proxy.on("Load", service -> List.of());
    assertContains("without an answer", failureOf(game.load(home)).getMessage());
    proxy.refuse("Load", Status.UNAUTHENTICATED.withDescription("no such token"));
    assertContains("no such token", failureOf(game.load(home)).getMessage());
    proxy.pass("Load");

    var incomplete = MarkWorldRequest.newBuilder().setWorld("default").setIncomplete(true);
    client.call(WorldsGrpc.getMarkWorldMethod(), incomplete.build()).join();
    assertContains("column -1000,-2000", failureOf(game.load(NEW)).getMessage());
    client.call(WorldsGrpc.getMarkWorldMethod(), incomplete.clearIncomplete().build()).join();
    service.kill();
    assertContains("cannot be loaded", failureOf(game.load(home)).getMessage());
    assertContains("7 failed", server.command("worldkeep"));
    service.start();
    assertArrayEquals(original.get(home), game.load(home).join());
  }

  @Test
  void failureThatIsKnownAtOnceDoesNotDeadlockTheColumnsLock() throws Exception {
    Server server = boot();
    var take = RevokeClaimsRequest.newBuilder().addTargets(Addresses.world("default")).build();
    client.call(LeasesGrpc.getRevokeClaimsMethod(), take).join();
    waitUntil(server::isAskedToStop);
    assertContains("taken by force", failureOf(server.world().load(NEW)).getMessage());
  }

  @Test
  void loadsAndListingsShowWhatIsQueuedAlsoOnceItIsInTheSpool() throws Exception {
    cacheNothing();
    RunningWorld game = bootQuiet().world();
    Proxy.Gate commits = proxy.hold("Commit");
    At gone = columns.get(1);
    game.save(NEW, marked(1));
    commits.awaitCall();
    game.save(NEW, marked(2));
    game.saver.removeBuffer(gone.x(), gone.z()).join();
    Map<At, byte[]> wanted = new HashMap<>(original);
    wanted.put(NEW, marked(2));
    wanted.remove(gone);
    for (int round = 0; round < 2; round++) {
      assertNull(game.load(gone).join());
      assertColumns(wanted, game.loadAll());
      waitUntil(() -> filesIn("spool").size() == 2);
    }
    commits.open();
    game.saver.flush();
    assertColumns(wanted, exported());
    waitUntil(() -> filesIn("spool").isEmpty());
  }

  @Test
  void recentColumnsLoadWithoutTheServiceAndSlowLoadDoesNotUndoSave() throws Exception {
    RunningWorld game = bootQuiet().world();
    At home = columns.get(0);
    game.load(columns.get(1)).join();
    Proxy.Gate answer = proxy.holdAnswer("Load");
    CompletableFuture<byte[]> slow = game.load(home);
    answer.awaitCall();
    game.save(home, marked(1));
    game.saver.flush();
    answer.open();
    assertEquals(0, markOf(slow.join()));
    service.kill();
    assertArrayEquals(marked(1), game.load(home).join());
    assertArrayEquals(original.get(columns.get(1)), game.load(columns.get(1)).join());
    service.start();
  }

  @Test
  void listingFollowsEveryPageAndFailsOnGaps() throws Exception {
    RunningWorld game = boot().world();
    var pages = new AtomicInteger();
    proxy.on("List", service -> {
      var page = ListResponse.newBuilder();
      page.addEntriesBuilder().setAddress(addressOf(new At(-pages.incrementAndGet(), -7)));
      page.setNextPage(ByteString.copyFromUtf8(pages.get() < 3 ? "more" : ""));
      return List.of(page.build().toByteArray());
    });
    assertEquals(List.of(new At(-3, -7), new At(-2, -7), new At(-1, -7)), game.columns());
    byte[] gap = ListResponse.newBuilder().addGaps("a table is lost").build().toByteArray();
    proxy.on("List", service -> List.of(gap));
    assertContains("a table is lost", assertThrows(IOException.class, game::columns).getMessage());
  }

  @Test
  void hugeColumnInBufferWithOffsetComesBackTheSame() throws Exception {
    bypassProxy();
    byte[] noise = new byte[5 << 20];
    new Random(1).nextBytes(noise);
    BsonDocument column = BsonUtil.readFromBytes(marked(1));
    column.getDocument("Components").put("Noise", new BsonDocument("Data", new BsonBinary(noise)));
    byte[] bson = BsonUtil.writeToBytes(column);
    ByteBuffer whole = ByteBuffer.allocate(bson.length + 30).put(20, bson);
    Server server = boot();
    ByteBuffer part = whole.slice(7, bson.length + 13).position(13);
    server.world().saver.saveBuffer(NEW.x(), NEW.z(), part);
    Arrays.fill(whole.array(), (byte) 0);
    server.stop();
    assertArrayEquals(bson, boot().world().load(NEW).join());
  }

  @Test
  void jarHasNoClassOfTheGameOrOfItsLibraries() throws Exception {
    try (var jar = new JarFile(JAR.toFile())) {
      List<String> foreign =
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class"))
              .filter(name -> !name.matches("(worldkeep/(?!standin)|com/github/luben/).*"))
              .toList();
      assertEquals(List.of(), foreign);
      byte[] manifest = jar.getInputStream(jar.getEntry("manifest.json")).readAllBytes();
      byte[] version =
          new ProcessBuilder(Checks.PROGRAM, "--version").start().getInputStream().readAllBytes();
      assertContains(
          BsonDocument.parse(new String(manifest, StandardCharsets.UTF_8))
              .getString("Version")
              .getValue(),
          new String(version, StandardCharsets.UTF_8));
    }
    assertThrows(LinkageError.class, () -> PLUGIN.loadClass("io.netty.channel.Channel"));
    assertArrayEquals(original.get(columns.get(0)), boot().world().load(columns.get(0)).join());
  }
}
