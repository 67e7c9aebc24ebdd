package worldkeep.hytale.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonString;

/** A world's folder on the game's disk, and the settings in it that choose its storage. */
record WorldFolder(Path path) {
  static final String CONFIG = "config.json";

  private static final String PLUGIN = "worldkeep:Storage";
  private static final Set<String> MOVABLE = Set.of("Hytale", "IndexedStorage", Session.PROVIDER);

  BsonDocument config() throws IOException {
    return Json.readOrBackup(path.resolve(CONFIG));
  }

  /** Fails if the game has its columns anywhere but in region files or in worldkeep. */
  void checkStorage() throws IOException {
    Path record = path.resolve("resources/ChunkStorage.json");
    BsonDocument last = Files.exists(record) ? Json.readOrBackup(record) : new BsonDocument();
    for (String type : List.of(typeIn(config(), "ChunkStorage"), typeIn(last, "CurrentProvider"))) {
      if (!MOVABLE.contains(type)) {
        throw new IOException(
            path + " has the chunk storage \"" + type + "\", and only region files can move in");
      }
    }
  }

  /**
   * Tells whether the config chooses the plugin, and requires it. The game takes an unknown storage
   * for region files, and without them would generate the world anew.
   */
  boolean namesPlugin() throws IOException {
    BsonDocument config = config();
    return typeIn(config, "ChunkStorage").equals(Session.PROVIDER)
        && documentIn(config, "RequiredPlugins").containsKey(PLUGIN);
  }

  void namePlugin() throws IOException {
    if (!namesPlugin()) {
      BsonDocument config = config();
      BsonDocument required = documentIn(config, "RequiredPlugins");
      config.put("RequiredPlugins", required.append(PLUGIN, new BsonString("*")));
      config.put("ChunkStorage", new BsonDocument("Type", new BsonString(Session.PROVIDER)));
      Disk.replace(path.resolve(CONFIG), Json.toText(config));
    }
  }

  /** Leaves word for an export of this world, which is to have those players. */
  void noteGroup(String group) throws IOException {
    var note = new BsonDocument("Players", new BsonString(group));
    Disk.replace(path.resolve("worldkeep.json"), Json.toText(note));
  }

  private static BsonDocument documentIn(BsonDocument file, String key) {
    return file.isDocument(key) ? file.getDocument(key) : new BsonDocument();
  }

  private static String typeIn(BsonDocument file, String key) {
    BsonDocument provider = documentIn(file, key);
    return provider.isString("Type") ? provider.getString("Type").getValue() : "Hytale";
  }
}
