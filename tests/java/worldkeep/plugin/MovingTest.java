package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static worldkeep.support.Checks.assertContains;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import worldkeep.standin.Folders;
import worldkeep.standin.Server;
import worldkeep.v1.MarkWorldRequest;
import worldkeep.v1.WorldsGrpc;

class MovingTest extends Site {
  private static final BsonDocument REGIONS = BsonDocument.parse("{Type: 'Hytale'}");
  private static final BsonDocument WORLDKEEP = BsonDocument.parse("{Type: 'Worldkeep'}");

  private static BsonDocument read(Path file) throws IOException {
    return BsonDocument.parse(Files.readString(file));
  }

  private Set<ByteString> keptFiles() throws IOException {
    return new HashSet<>(files(own("moved-in")).values());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void firstStartIsRefusedUntilWorldkeepHasAllThatTheFilesHave(boolean recorded) throws Exception {
    Server stock = new Server(folder).boot(null);
    stock.world().save(columns.get(0), marked(1));
    stock.world().save(NEW, marked(2));
    stock.stop();
    if (!recorded) {
      Files.delete(world.resolve("resources/ChunkStorage.json"));
    }
    assertRefused("run `worldkeep import` again");
    service.run("import", folder);
    Path file = folder.resolve("universe/players/" + player + ".json");
    Files.writeString(file, Files.readString(file).replaceFirst("\\{", "{\"Mark\": 1,"));
    assertRefused("player " + player);
    service.run("import", folder);

    Set<ByteString> old = new HashSet<>(files(world.resolve("chunks")).values());
    old.addAll(files(file.getParent()).values());
    BsonDocument config = read(world.resolve("config.json"));
    Server server = boot();
    assertArrayEquals(marked(2), server.world().load(NEW).join());
    assertTrue(server.join(player).containsKey("Mark"));
    assertEquals(old, keptFiles());
    assertFalse(Files.exists(world.resolve("chunks")));
    assertEquals(List.of(file.getParent()), Folders.all(file.getParent()));
    config.put("ChunkStorage", WORLDKEEP);
    config.put("RequiredPlugins", BsonDocument.parse("{'worldkeep:Storage': '*'}"));
    assertEquals(config, read(world.resolve("config.json")));
    assertThrows(IOException.class, () -> new Server(folder).boot(null));
  }

  @Test
  void worldThatIsMissingIncompleteAnotherOrInAnotherStoreIsRefused() throws Exception {
    settings.put("Worlds", BsonDocument.parse("{default: 'lobby'}"));
    assertRefused("has no world \"lobby\", but [default]");
    settings.put("Worlds", BsonDocument.parse("{lobby: 'default'}"));
    assertRefused("a folder's name comes first");
    settings.put("Worlds", BsonDocument.parse("{default: 'default'}"));
    settings.put("Group", new BsonString("defualt"));
    assertRefused("has no group \"defualt\"");
    settings.remove("Group");

    var incomplete = MarkWorldRequest.newBuilder().setWorld("default").setIncomplete(true);
    client.call(WorldsGrpc.getMarkWorldMethod(), incomplete.build()).join();
    assertRefused("is incomplete");
    client.call(WorldsGrpc.getMarkWorldMethod(), incomplete.clearIncomplete().build()).join();
    configure("ChunkStorage", BsonDocument.parse("{Type: 'RocksDb'}"));
    assertRefused("\"RocksDb\"");
    configure("ChunkStorage", REGIONS);
    configure("UUID", new BsonString(UUID.randomUUID().toString()));
    assertRefused("the same UUID");
  }

  @Test
  void pluginIsIdleWithoutWorldsAndRefusesOneThatWasSwitchedByHand() throws Exception {
    Server idle = new Server(folder).boot(PLUGIN);
    assertNull(idle.players());
    assertContains("lists no Worlds", idle.command("worldkeep"));
    assertColumns(original, idle.world().loadAll());
    idle.stop();
    configure("ChunkStorage", WORLDKEEP);
    assertRefused(new Server(folder), folder, "has to be listed under Worlds");
    boot().stop();
    assertTrue(read(world.resolve("config.json")).getDocument("RequiredPlugins").size() == 1);
  }

  @Test
  void moveThatWasKilledHalfwayGoesOn() throws Exception {
    Set<ByteString> old = new HashSet<>(files(world.resolve("chunks")).values());
    configure("ChunkStorage", WORLDKEEP);
    configure("RequiredPlugins", BsonDocument.parse("{'worldkeep:Storage': '*'}"));
    Path leaving = Files.move(world.resolve("chunks"), world.resolve("chunks-moved-in"));
    Path first = Folders.all(leaving).get(1);
    Files.move(first, Files.createDirectories(own("moved-in/earlier")).resolve("first"));
    assertColumns(original, boot().world().loadAll());
    assertFalse(Files.exists(leaving));
    assertTrue(keptFiles().containsAll(old));
  }

  @Test
  void worldIsImportedAgainFromItsOldFilesIfTheServiceHasLostIt() throws Exception {
    boot().stop();
    service.kill();
    Folders.delete(root.resolve("data"));
    service.start();
    assertRefused("has to be restored");
    Folders.copy(Folders.all(own("moved-in")).get(1), folder.resolve("universe"));
    service.run("import", folder);
    Server server = boot();
    assertColumns(original, server.world().loadAll());
    assertFalse(server.join(player).isEmpty());
  }

  @Test
  void goingBackByTheConfigRemovesNothingFromWorldkeep() throws Exception {
    boot().stop();
    configure("ChunkStorage", REGIONS);
    Server server = boot();
    assertColumns(original, server.world().loadAll());
    server.removeWorld("default");
    configure("ChunkStorage", REGIONS);
    assertThrows(IOException.class, () -> server.loadWorld("default"));
    server.stop();
    settings.put("Worlds", new BsonDocument());
    assertRefused("run `worldkeep export`");
    assertColumns(original, exported());
  }

  @Test
  void exportHasTheGamesFilesAsTheyWereAtTheStopAndImportKnowsTheFolder() throws Exception {
    Path gone = Files.writeString(world.resolve("gone.json"), "{}");
    Server server = bootQuiet();
    Files.delete(gone);
    Files.writeString(world.resolve("resources/Time.json"), "{\"Now\": 12345678901, \"Day\": 1.0}");
    Files.writeString(folder.resolve("universe/list.json"), "[1, 2]");
    Files.writeString(folder.resolve("universe/auth.enc"), "a secret");
    server.stop();
    Path out = root.resolve("out");
    service.run("export", out);
    assertEquals(
        read(world.resolve("resources/Time.json")),
        read(out.resolve("worlds/default/resources/Time.json")));
    assertEquals("[1, 2]", Files.readString(out.resolve("list.json")));
    assertFalse(Files.exists(out.resolve("worlds/default/gone.json")));
    assertFalse(Files.exists(out.resolve("auth.enc")));
    BsonDocument before = read(root.resolve("original/universe/worlds/default/config.json"));
    before.put("RequiredPlugins", new BsonDocument());
    assertEquals(before, read(out.resolve("worlds/default/config.json")));
    assertEquals(
        new BsonDocument("CurrentProvider", REGIONS),
        read(out.resolve("worlds/default/resources/ChunkStorage.json")));
    IOException refusal = assertThrows(IOException.class, () -> service.run("import", folder));
    assertContains("through the plugin", refusal.getMessage());
  }

  @Test
  void serverOfNetworkLeavesWithItsOwnFilesAndThePlayersThatItShared() throws Exception {
    Path lobby = root.resolve("original");
    Files.writeString(lobby.resolve("universe/own.txt"), "the lobby's");
    Path config = lobby.resolve("universe/worlds/default/config.json");
    var uuid = new BsonString(UUID.randomUUID().toString());
    Files.writeString(config, read(config).append("UUID", uuid).toJson());
    service.run("import", lobby, "--as", "lobby", "--group", "lobby");
    Folders.delete(lobby.resolve("universe/players"));
    settings.putAll(BsonDocument.parse("{Worlds: {default: 'lobby'}, Group: 'default'}"));
    Server server = prepare(lobby).boot(PLUGIN);
    server.join(player).put("Mark", new BsonInt32(1));
    server.stop();

    Path out = root.resolve("out");
    service.run("export", out, "--world", "lobby", "--as", "default");
    assertTrue(read(out.resolve("players/" + player + ".json")).containsKey("Mark"));
    assertEquals("the lobby's", Files.readString(out.resolve("own.txt")));
    assertFalse(Files.exists(out.resolve("worlds/default/worldkeep.json")));
  }

  @Test
  void settingsAreReadAsPeopleSaveThemOrRefusedWithTheCause() throws Exception {
    Map<String, String> causes =
        Map.of(
            "{Servce: ''}", "there is no setting \"Servce\"",
            "{Service: 'localhost'}", "HOST:PORT",
            "{Tls: 'true'}", "Tls must be true or false",
            "{Worlds: ['default']}", "Worlds must be of the form",
            "{Worlds: {'../x': 'default'}}", "is no name",
            "{LeaseSeconds: 0}", "LeaseSeconds must be from",
            "{TlsCa: 'none.pem'}", "none.pem",
            "{Token: ", "is not a JSON object",
            "", "is not a JSON object");
    writeSettings(folder);
    for (Map.Entry<String, String> each : causes.entrySet()) {
      Files.writeString(own("config.json"), each.getKey());
      assertRefused(new Server(folder), folder, each.getValue());
    }
    Files.writeString(own("config.json"), settings.toJson(), StandardCharsets.UTF_16);
    assertRefused(new Server(folder), folder, "save it as UTF-8");
    String typed = "\uFEFF{\r\n Service: ' %s ',\r\n Worlds: {default: 'default'},\r\n}\r\n";
    Files.writeString(own("config.json"), typed.formatted(service.address()));
    Server server = new Server(folder).boot(PLUGIN);
    assertContains(service.address() + ": connected", server.command("worldkeep"));
    server.stop();
  }
}
