package worldkeep.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static worldkeep.support.Checks.assertContains;
import static worldkeep.support.Checks.failureOf;

import com.google.protobuf.ByteString;
import com.hypixel.hytale.server.core.util.BsonUtil;
import io.grpc.Metadata;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import worldkeep.standin.ServiceProcess;
import worldkeep.support.Checks;
import worldkeep.support.Proxy;
import worldkeep.v1.Address;
import worldkeep.v1.ClaimRequest;
import worldkeep.v1.Column;
import worldkeep.v1.ColumnEdit;
import worldkeep.v1.Content;
import worldkeep.v1.Encoding;
import worldkeep.v1.LeasesGrpc;
import worldkeep.v1.ListClaimsRequest;
import worldkeep.v1.LoadRequest;
import worldkeep.v1.NamedCells;
import worldkeep.v1.Position;
import worldkeep.v1.Refusal;
import worldkeep.v1.Revision;
import worldkeep.v1.RevokeClaimsRequest;
import worldkeep.v1.WatchTickingRequest;
import worldkeep.v1.WatchTickingResponse;
import worldkeep.v1.WatchViewsRequest;
import worldkeep.v1.WatchViewsResponse;
import worldkeep.v1.Write;

class ClientTest {
  private static final Encoding COMPACT = Encoding.ENCODING_COMPACT;
  private static final Address HOME = Addresses.column("demo", 0, 0);

  @TempDir Path root;
  private ServiceProcess service;
  private final List<Client> clients = new ArrayList<>();

  @BeforeEach
  void makeDemo() throws IOException {
    service = new ServiceProcess(Checks.PROGRAM, root.resolve("data"));
    service.run("demo");
  }

  @AfterEach
  void stop() {
    clients.forEach(Client::close);
    service.close();
  }

  private Client connect(Client.Builder builder) {
    clients.add(builder.connect());
    return clients.get(clients.size() - 1);
  }

  private Client serve() throws IOException {
    return connect(Client.to(service.start().address()).name("first"));
  }

  private static Write cell(Loaded column, Consumer<ColumnEdit.Cell.Builder> change) {
    Address.Column at = column.object().getAddress().getColumn();
    var edit = ColumnEdit.newBuilder();
    change.accept(edit.addCellsBuilder().setX(32 * at.getX()).setY(200).setZ(32 * at.getZ()));
    return column.write().setEdit(edit).build();
  }

  private static void place(Client client, Address column, String block) {
    Loaded loaded = client.load(column, COMPACT).join();
    client.commit(List.of(cell(loaded, cell -> cell.setBlock(block).setTicking(true)))).join();
  }

  private static String blockOf(Client client) {
    Content content = client.load(HOME, COMPACT).join().content().orElseThrow();
    return Contents.blockAt(Contents.column(content), 0, 200, 0);
  }

  private static Loaded claim(Lease lease, ClaimRequest.Mode mode, int seconds) {
    return lease.claim(List.of(HOME), COMPACT, mode, Duration.ofSeconds(seconds)).join().get(0);
  }

  @Test
  void staleWriteIsRefusedWithItsObjectAndReason() throws IOException {
    Client client = serve();
    Loaded stale = client.load(HOME, COMPACT).join();
    Column column = Contents.column(stale.content().get());
    assertEquals("Rock_Stone_Brick", Contents.blockAt(column, 0, 99, 0));
    place(client, HOME, "Rock_Ice");
    Write late = cell(stale, cell -> cell.setBlock("Soil_Mud"));
    Refusal refusal = WorldkeepException.of(failureOf(client.commit(List.of(late)))).refusal();
    assertEquals(HOME, refusal.getAddress());
    assertEquals(Refusal.Reason.REASON_CHANGED, refusal.getReason());
    assertEquals("Rock_Ice", blockOf(client));
  }

  @Test
  void blocksAreFoundInWidePalettesOfBothEncodings() throws IOException {
    Client client = serve();
    var column = Column.newBuilder();
    NamedCells.Builder blocks = column.addSectionsBuilder().setY(6).getBlocksBuilder();
    IntStream.range(0, 300).forEach(i -> blocks.addPalette("Block_" + i));
    IntStream.range(0, 32768).forEach(i -> blocks.addIndices(i % 300));
    Address west = Addresses.column("demo", -1, -1);
    Write.Builder write = client.load(west, COMPACT).join().write();
    client.commit(List.of(write.setPut(Contents.ofColumn(column.build())).build())).join();
    for (Encoding encoding : List.of(COMPACT, Encoding.ENCODING_PLAIN)) {
      Column loaded = Contents.column(client.load(west, encoding).join().content().get());
      for (int i = 0; i < 32768; i += 7) {
        String block = Contents.blockAt(loaded, i % 32 - 32, 192 + i / 1024, i / 32 % 32 - 32);
        assertEquals("Block_" + i % 300, block);
      }
    }
  }

  @Test
  void loadsThatTravelTogetherEachGetTheirOwnAnswer() throws Exception {
    try (var proxy = new Proxy(service.start().address())) {
      Client client = connect(Client.to(proxy.address()));
      Proxy.Gate gate = proxy.hold("Load");
      Map<Integer, CompletableFuture<Loaded>> loads = new HashMap<>();
      for (int x = -100; x < 100; x++) {
        loads.put(x, client.load(Addresses.column(x == 50 ? "none" : "demo", x, 0), COMPACT));
      }
      var nested = loads.get(0).thenApply(first -> loads.get(1).join());
      gate.open();
      assertContains("none", failureOf(loads.remove(50)).getMessage());
      loads.forEach(
          (x, load) -> {
            assertEquals(Addresses.column("demo", x, 0), load.join().object().getAddress());
            assertEquals(Math.abs(x) <= 3, load.join().content().isPresent());
          });
      assertSame(loads.get(1).join(), nested.join());
    }
  }

  @Test
  void absentPlayerIsCreatedAndComesBackInEitherEncoding() throws IOException {
    Client client = serve();
    Address address = Addresses.player("demo", new UUID(1, 2));
    Loaded absent = client.load(address, COMPACT).join();
    assertEquals(Optional.empty(), absent.content());
    var content = Content.newBuilder();
    content.getPlayerBuilder().addComponentsBuilder().setKey("Score")
        .getValueBuilder().getDocumentValueBuilder();
    client.commit(List.of(absent.write().setPut(content).build())).join();
    assertEquals(Optional.of(content.build()), client.load(address, COMPACT).join().content());
    Content bson = client.load(address, Encoding.ENCODING_HYTALE_ZSTD).join().content().get();
    assertEquals(
        BsonDocument.parse("{Components: {Score: {}}}"),
        BsonUtil.readFromBytes(Contents.bson(bson)));
  }

  @Test
  void fragmentsAreJoined() throws IOException {
    Client client = serve();
    byte[] noise = new byte[7 << 20];
    new Random(1).nextBytes(noise);
    Address file = Addresses.worldResource("demo", "noise.bin");
    Content content = Content.newBuilder().setFile(ByteString.copyFrom(noise)).build();
    client.commit(List.of(Write.newBuilder().setAddress(file).setPut(content).build())).join();
    var both = LoadRequest.newBuilder().setEncoding(COMPACT).addAddresses(file).addAddresses(HOME);
    List<Loaded> loaded = client.load(both.build()).join();
    assertEquals(Optional.of(content), loaded.get(0).content());
    assertTrue(loaded.get(1).content().isPresent());
  }

  @Test
  void commitWhoseAnswerIsLostIsAppliedOnce() throws IOException {
    try (var proxy = new Proxy(service.start().address())) {
      Client client = connect(Client.to(proxy.address()));
      Loaded home = client.load(HOME, COMPACT).join();
      proxy.dropAnswer("Commit").open();
      Revision made = client.commit(List.of(cell(home, cell -> cell.setBlock("Rock_Ice")))).join();
      assertEquals(home.asOf().getNumber() + 1, made.getNumber());
      assertEquals(made, client.load(HOME, COMPACT).join().asOf());
    }
  }

  @Test
  void itGoesToTheNextNodeAndToTheLeaderThatOneNames() throws IOException {
    service.start();
    try (var down = new Proxy(service.address());
        var standby = new Proxy(service.address())) {
      down.refuse("Load", Status.UNAVAILABLE);
      var leader = new Metadata();
      leader.put(Metadata.Key.of("worldkeep-leader", Metadata.ASCII_STRING_MARSHALLER),
          service.address());
      standby.on("Load", unused -> {
        throw Status.UNAVAILABLE.asRuntimeException(leader);
      });
      assertEquals("Empty", blockOf(connect(Client.to(down.address() + ", " + standby.address()))));
      Client alone = connect(Client.to(down.address()).patience(Duration.ofMillis(100)));
      assertTrue(WorldkeepException.of(failureOf(alone.load(HOME, COMPACT))).isTransient());
    }
  }

  @Test
  void tlsChecksTheAuthorityAndTheHostAndTheServiceChecksTheToken() throws Exception {
    String token = Checks.newToken(service, "game");
    String[] elsewhere = Checks.tlsFlags(root, "elsewhere", "127.0.0.2");
    service.start(Checks.tlsFlags(root, "ours", "127.0.0.1"));
    Client.Builder ours = Client.to(service.address()).tls(root.resolve("ours.pem"));
    assertEquals("Empty", blockOf(connect(ours.token(token + "\r\n"))));
    Throwable wrong = failureOf(connect(ours.token("wrong")).load(HOME, COMPACT));
    assertEquals(Status.Code.UNAUTHENTICATED, WorldkeepException.of(wrong).code());

    ours.token(token).tls(root.resolve("elsewhere.pem"));
    assertContains("is not accepted", failureOf(connect(ours).load(HOME, COMPACT)).getMessage());
    service.kill();
    service.start(elsewhere);
    assertContains("127.0.0.1 found", failureOf(connect(ours).load(HOME, COMPACT)).getMessage());
  }

  @Test
  void leaseHearsThatItIsAskedHasLostAndHasEnded() throws Exception {
    BlockingQueue<String> news = new LinkedBlockingQueue<>();
    var listener =
        new Lease.Listener() {
          @Override
          public void asked(Address target, String by) {
            news.add(by + " asks for " + Addresses.describe(target));
          }

          @Override
          public void lost(Address target) {
            news.add("lost");
          }

          @Override
          public void ended() {
            news.add("ended");
          }
        };
    Client client = serve();
    Duration minute = Duration.ofMinutes(1);
    Lease first = client.openLease(minute, listener).join();
    Client other = connect(Client.to(service.address()).name("second"));
    Lease second = other.openLease(minute, new Lease.Listener() {}).join();
    Loaded home = claim(first, ClaimRequest.Mode.MODE_TRY, 0);

    Loaded refused = claim(second, ClaimRequest.Mode.MODE_WAIT, 0);
    assertContains("first", assertThrows(WorldkeepException.class, refused::content).getMessage());
    var claims =
        client.call(LeasesGrpc.getListClaimsMethod(), ListClaimsRequest.getDefaultInstance());
    assertEquals(0, claims.join().getClaims(0).getWaiting());
    var handed = second.claim(List.of(HOME), COMPACT, ClaimRequest.Mode.MODE_ASK, minute);
    assertEquals("second asks for column 0,0 of world \"demo\"", news.take());
    for (int i = 0; i < 20; i++) {
      String block = "Block_" + i;
      first.commit(List.of(cell(home, c -> c.setBlock(block))), i < 19 ? List.of() : List.of(HOME));
    }
    Column column = Contents.column(handed.join().get(0).content().get());
    assertEquals("Block_19", Contents.blockAt(column, 0, 200, 0));

    claim(first, ClaimRequest.Mode.MODE_FORCE, 0);
    claim(second, ClaimRequest.Mode.MODE_FORCE, 0);
    assertEquals("lost", news.take());
    var revoke = RevokeClaimsRequest.newBuilder().addLeases(first.id()).build();
    client.call(LeasesGrpc.getRevokeClaimsMethod(), revoke).join();
    assertEquals("ended", news.take());
    assertFalse(first.isCurrent());
    assertTrue(second.isCurrent());
  }

  @Test
  void streamsResumeWithOnlyWhatHasChanged() throws Exception {
    Client client = serve();
    BlockingQueue<WatchViewsResponse> views = new LinkedBlockingQueue<>();
    BlockingQueue<WatchTickingResponse> ticks = new LinkedBlockingQueue<>();
    var first = WatchViewsRequest.newBuilder().setWorld("demo").setEncoding(COMPACT);
    first.addViewsBuilder().setRadius(4);
    ViewStream view = client.watchViews(first.build(), views::add);
    client.watchTicking(WatchTickingRequest.newBuilder().setWorld("demo").build(), ticks::add);
    assertEquals(81, until(views, mark -> mark.getPending() == 0).getColumnsCount());
    assertTrue(ticks.take().getAfresh());

    service.kill();
    BsonDocument set = service.run("set-block", 40, 200, 40, "Rock_Ice");
    long revision = set.getNumber("revision").longValue();
    service.start();
    var resumed = until(views, m -> m.getPending() == 0 && m.getRevision().getNumber() >= revision);
    assertEquals(1, resumed.getColumnsCount());
    assertEquals(Addresses.column("demo", 1, 1), resumed.getColumns(0).getObject().getAddress());
    place(client, HOME, "Rock_Ice");
    Map<String, List<Integer>> started = new HashMap<>();
    while (!started.containsKey("0,0")) {
      WatchTickingResponse tick = ticks.take();
      assertFalse(tick.getAfresh());
      for (WatchTickingResponse.Column each : tick.getColumnsList()) {
        Position at = each.getPosition();
        started.put(at.getX() + "," + at.getZ(), each.getStartedList());
      }
    }
    assertTrue(Set.of("0,0", "1,1").containsAll(started.keySet()));
    assertTrue(started.get("0,0").contains(200 << 10));

    long moved = view.move(List.of(WatchViewsRequest.View.getDefaultInstance()));
    assertEquals(80, until(views, mark -> mark.getRequest() == moved).getUnloadedCount());
    view.close();
    view.done().join();
    var missing = client.watchViews(first.setWorld("none").build(), views::add);
    assertContains("none", failureOf(missing.done()).getMessage());
  }

  private static WatchViewsResponse until(
      BlockingQueue<WatchViewsResponse> views, Predicate<WatchViewsResponse.Mark> last)
      throws InterruptedException {
    var all = WatchViewsResponse.newBuilder();
    WatchViewsResponse next;
    do {
      next = views.take();
      all.mergeFrom(next);
    } while (!last.test(next.getMark()));
    return all.build();
  }

  @Test
  void exampleRunsWithTheClientsJarAlone() throws Exception {
    String example = System.getProperty("worldkeep.checkout") + "/examples/Lantern.java";
    String jar = System.getProperty("worldkeep.client");
    String noLibraries = "-Djava.library.path=" + root;
    var command =
        new ProcessBuilder(
            Checks.JAVA, noLibraries, "-cp", jar, example, service.start().address());
    InputStream printed =
        command.redirectError(ProcessBuilder.Redirect.DISCARD).start().getInputStream();
    assertEquals(
        "Empty became Deco_Lantern\n", new String(printed.readAllBytes(), StandardCharsets.UTF_8));
  }
}
