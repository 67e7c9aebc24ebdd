package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static worldkeep.support.Checks.assertContains;
import static worldkeep.support.Checks.waitUntil;

import com.google.protobuf.ByteString;
import com.hypixel.hytale.server.core.util.BsonUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import worldkeep.client.Addresses;
import worldkeep.client.Client;
import worldkeep.client.Contents;
import worldkeep.client.Loaded;
import worldkeep.standin.At;
import worldkeep.standin.Folders;
import worldkeep.standin.PluginLoader;
import worldkeep.standin.Server;
import worldkeep.standin.ServiceProcess;
import worldkeep.support.Checks;
import worldkeep.support.Proxy;
import worldkeep.v1.Address;
import worldkeep.v1.Encoding;
import worldkeep.v1.LeasesGrpc;
import worldkeep.v1.ListClaimsRequest;
import worldkeep.v1.ListClaimsResponse;
import worldkeep.v1.RevokeClaimsRequest;
import worldkeep.v1.Write;

/** A server's folder, imported into a real service. The plugin is the built jar. */
abstract class Site {
  static final Path JAR = Path.of(System.getProperty("worldkeep.plugin"));
  static final PluginLoader PLUGIN = load();
  static final At NEW = new At(-1000, -2000);

  private static final String SAVES = Objects.toString(System.getenv("WORLDKEEP_TEST_SAVES"), "");

  @TempDir Path temporary;
  Path root;
  Path folder;
  Path world;
  ServiceProcess service;
  Proxy proxy;
  Client client;
  Map<At, byte[]> original;
  List<At> columns;
  UUID player;
  final BsonDocument settings =
      BsonDocument.parse("{Worlds: {default: 'default'}, Name: 'first', LeaseSeconds: 3}");

  private final List<Server> servers = new ArrayList<>();

  private static PluginLoader load() {
    try {
      return new PluginLoader(JAR);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Names the real save. Without real saves the demo world stands for it. */
  String save() {
    return "small";
  }

  @BeforeEach
  void importSave() throws Exception {
    root = temporary.resolve("wörld keep");
    folder = root.resolve("server");
    world = folder.resolve("universe/worlds/default");
    if (SAVES.isEmpty()) {
      var demo = new ServiceProcess(Checks.PROGRAM, Files.createDirectories(root).resolve("demo"));
      demo.run("demo");
      demo.run("export", folder.resolve("universe"), "--as", "default");
      configure("UUID", new BsonString(UUID.randomUUID().toString()));
    } else {
      Folders.copy(Path.of(SAVES, save(), "universe").toRealPath(), folder.resolve("universe"));
    }
    service = new ServiceProcess(Checks.PROGRAM, root.resolve("data"));
    service.environment.put("LD_PRELOAD", System.getProperty("worldkeep.preload"));
    service.environment.put("DISK_ROOT", root.resolve("data").toString());
    service.environment.put("DISK_FULL", root.resolve("full").toString());
    service.run("import", folder);
    Folders.copy(folder, root.resolve("original"));
    original = columnsOf(root.resolve("original"));
    columns = original.keySet().stream().sorted(Comparator.comparing(At::toString)).toList();
    for (Path file : Folders.all(folder.resolve("universe/players"))) {
      if (file.toString().endsWith(".json")) {
        player = UUID.fromString(file.getFileName().toString().replace(".json", ""));
      }
    }
    client = Client.to(service.start().address()).name("another writer").connect();
    proxy = new Proxy(service.address());
    settings.put("Service", new BsonString(proxy.address()));
  }

  @AfterEach
  void stopAll() throws InterruptedException {
    try {
      for (Server server : servers) {
        server.stop();
      }
    } finally {
      client.close();
      proxy.close();
      service.close();
    }
  }

  /** Has the plugin give up on a load or a flush soon. */
  void beImpatient() {
    settings.put("PatienceSeconds", new BsonInt32(3));
  }

  /** Has each load go to the queue or to the service. */
  void cacheNothing() {
    settings.put("CacheMiB", new BsonInt32(0));
  }

  void bypassProxy() {
    settings.put("Service", new BsonString(service.address()));
  }

  void writeSettings(Path server) throws IOException {
    Path own = Files.createDirectories(server.resolve("mods/worldkeep_Storage"));
    Files.writeString(own.resolve("config.json"), settings.toJson());
  }

  Server prepare(Path server) throws IOException {
    writeSettings(server);
    servers.add(new Server(server));
    return servers.get(servers.size() - 1);
  }

  Server boot() throws Exception {
    return prepare(folder).boot(PLUGIN);
  }

  /** Boots another server of the same group, on a fork of the world. */
  Server bootSecond() throws Exception {
    Path second = root.resolve("second");
    service.run("fork", "arena");
    service.run("export", second.resolve("universe"), "--world", "arena", "--as", "default");
    Folders.delete(second.resolve("universe/players"));
    settings.putAll(BsonDocument.parse("{Worlds: {default: 'arena'}, Name: 'second'}"));
    return prepare(second).boot(PLUGIN);
  }

  /** The start must fail, stop the server and log the cause, and leave the universe as it was. */
  void assertRefused(Server server, Path in, String cause) throws IOException {
    Map<Path, ByteString> before = files(in.resolve("universe"));
    assertThrows(Exception.class, () -> server.boot(PLUGIN));
    assertTrue(server.isAskedToStop());
    assertContains(cause, server.log());
    assertEquals(before, files(in.resolve("universe")));
  }

  void assertRefused(String cause) throws IOException, InterruptedException {
    Server server = prepare(folder);
    assertRefused(server, folder, cause);
    server.stop();
  }

  static Map<Path, ByteString> files(Path in) throws IOException {
    Map<Path, ByteString> files = new TreeMap<>();
    for (Path file : Folders.all(in)) {
      if (Files.isRegularFile(file)) {
        files.put(in.relativize(file), ByteString.copyFrom(Files.readAllBytes(file)));
      }
    }
    return files;
  }

  Path own(String name) {
    return folder.resolve("mods/worldkeep_Storage").resolve(name);
  }

  List<Path> filesIn(String name) throws IOException {
    try (Stream<Path> all = Files.list(own(name))) {
      return all.filter(file -> file.toString().endsWith(".save")).sorted().toList();
    }
  }

  void configure(String key, BsonValue value) throws IOException {
    Path file = world.resolve("config.json");
    Files.writeString(file, BsonDocument.parse(Files.readString(file)).append(key, value).toJson());
  }

  /** Gives a column with a component that the game does not have. */
  static byte[] marked(byte[] column, int mark) {
    BsonDocument document = BsonUtil.readFromBytes(column);
    document.getDocument("Components").put("Mod", new BsonDocument("Mark", new BsonInt32(mark)));
    return BsonUtil.writeToBytes(document);
  }

  byte[] marked(int mark) {
    return marked(original.get(columns.get(0)), mark);
  }

  /** Gives 0 for a column without a mark. */
  static int markOf(byte[] column) {
    BsonDocument components = BsonUtil.readFromBytes(column).getDocument("Components");
    BsonDocument mod = components.getDocument("Mod", new BsonDocument());
    return mod.getInt32("Mark", new BsonInt32(0)).getValue();
  }

  static Address addressOf(At at) {
    return Addresses.column("default", at.x(), at.z());
  }

  byte[] stored(Address address) {
    Loaded loaded = client.load(address, Encoding.ENCODING_HYTALE).join();
    return loaded.content().map(Contents::bson).orElse(null);
  }

  byte[] stored(At at) {
    return stored(addressOf(at));
  }

  /** Writes as another, without a claim. Null removes the object. */
  void overwrite(Address address, byte[] bson) {
    Write.Builder write = client.load(address, Encoding.ENCODING_HYTALE).join().write();
    if (bson == null) {
      write.setRemove(Write.Remove.getDefaultInstance());
    } else {
      write.setPut(Contents.ofBson(bson));
    }
    client.commit(List.of(write.build())).join();
  }

  ListClaimsResponse claims() {
    var all = ListClaimsRequest.getDefaultInstance();
    return client.call(LeasesGrpc.getListClaimsMethod(), all).join();
  }

  boolean isClaimed(Address address) {
    return claims().getClaimsList().stream().anyMatch(claim -> claim.getTarget().equals(address));
  }

  void expireLeases() {
    var request = RevokeClaimsRequest.newBuilder();
    claims().getLeasesList().forEach(lease -> request.addLeases(lease.getLease()));
    client.call(LeasesGrpc.getRevokeClaimsMethod(), request.build()).join();
  }

  boolean isStored(Address address) {
    return client.load(address, Encoding.ENCODING_HYTALE).join().content().isPresent();
  }

  /** Boots, and waits for the copies of the game's files, after which only saves are commits. */
  Server bootQuiet() throws Exception {
    Files.writeString(folder.resolve("universe/zz last.txt"), "");
    Server server = boot();
    waitUntil(() -> isStored(Addresses.groupResource("default", "zz last.txt")));
    return server;
  }

  /** Gives what a server without the plugin loads from that folder. */
  static Map<At, byte[]> columnsOf(Path server) throws Exception {
    Server stock = new Server(server).boot(null);
    Map<At, byte[]> all = stock.world().loadAll();
    stock.stop();
    return all;
  }

  Map<At, byte[]> exported() throws Exception {
    Path out = Files.createTempDirectory(root, "export");
    service.run("export", out.resolve("universe"));
    return columnsOf(out);
  }

  static void assertColumns(Map<At, byte[]> wanted, Map<At, byte[]> found) {
    assertEquals(wanted.keySet(), found.keySet());
    wanted.forEach((at, bson) -> assertArrayEquals(bson, found.get(at), at.toString()));
  }
}
