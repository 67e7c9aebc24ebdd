package worldkeep.hytale.storage;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import worldkeep.client.Client;

/**
 * The plugin's settings file.
 *
 * @param worlds for each world's folder, its name in worldkeep
 * @param group empty for that with which the first world was imported
 */
record Settings(
    String service,
    Client.Builder client,
    Map<String, String> worlds,
    String group,
    Duration lease,
    Duration patience,
    long cacheBytes) {

  static final String FILE = "config.json";

  private static final String DEFAULTS =
      """
      {
        "Service": "127.0.0.1:7450",
        "Token": "",
        "Tls": false,
        "TlsCa": "",
        "Worlds": {},
        "Group": "",
        "Name": "",
        "CacheMiB": 64,
        "LeaseSeconds": 10,
        "PatienceSeconds": 30
      }
      """;

  /** Reads the file in the plugin's folder, or makes it. */
  static Settings read(Path folder, Path universe) throws IOException {
    Path file = folder.resolve(FILE);
    if (!Files.exists(file)) {
      Files.createDirectories(folder);
      Files.writeString(file, DEFAULTS);
      if (File.separatorChar == '/') { // it is to hold a token
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      }
    }
    try {
      return of(withDefaults(Json.read(file)), folder, universe);
    } catch (IllegalArgumentException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  private static BsonDocument withDefaults(BsonDocument given) {
    BsonDocument all = BsonDocument.parse(DEFAULTS);
    given.forEach(
        (key, value) -> {
          require(all.containsKey(key), "there is no setting \"" + key + "\"; use " + all.keySet());
          String wanted = kindOf(all.put(key, value));
          require(kindOf(value).equals(wanted), key + " must be " + wanted);
        });
    return all;
  }

  private static String kindOf(BsonValue value) {
    return switch (value.getBsonType()) {
      case STRING -> "text in quotes";
      case BOOLEAN -> "true or false";
      case INT32 -> "a whole number";
      case DOCUMENT -> "of the form {\"FOLDER\": \"NAME IN WORLDKEEP\"}";
      default -> "something else";
    };
  }

  private static Settings of(BsonDocument all, Path folder, Path universe) {
    Map<String, String> worlds = new LinkedHashMap<>();
    all.getDocument("Worlds")
        .forEach(
            (key, name) -> {
              require(name.isString(), "Worlds: give \"" + key + "\" its name in worldkeep");
              require(key.matches("(?!\\.\\.?$)[^/\\\\]+"), "Worlds: \"" + key + "\" is no name");
              String stored = name.asString().getValue();
              require(!worlds.containsValue(stored), "Worlds: two are \"" + stored + "\"");
              worlds.put(key, stored);
            });
    Duration patience = Duration.ofSeconds(number(all, "PatienceSeconds", 1, 240));
    String name = text(all, "Name");
    Client.Builder client = Client.to(text(all, "Service")).token(text(all, "Token"));
    client.name(name.isEmpty() ? nameOf(universe) : name).patience(patience);
    String authorities = text(all, "TlsCa");
    try {
      if (!authorities.isEmpty()) {
        client.tls(folder.resolve(authorities));
      } else if (all.getBoolean("Tls").getValue()) {
        client.tls();
      }
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException("TlsCa is no PEM file in UTF-8 that can be read: " + e, e);
    }
    Duration lease = Duration.ofSeconds(number(all, "LeaseSeconds", 2, 300));
    long cacheBytes = number(all, "CacheMiB", 0, 4096) << 20;
    return new Settings(
        text(all, "Service"), client, worlds, text(all, "Group"), lease, patience, cacheBytes);
  }

  private static String text(BsonDocument all, String key) {
    return all.getString(key).getValue().strip();
  }

  private static long number(BsonDocument all, String key, int least, int most) {
    int number = all.getInt32(key).getValue();
    require(number >= least && number <= most, key + " must be from " + least + " to " + most);
    return number;
  }

  private static String nameOf(Path universe) {
    String server = "Hytale server " + universe.toAbsolutePath().normalize().getParent();
    server = server.substring(0, Math.min(server.length(), 60));
    try {
      return server + " on " + InetAddress.getLocalHost().getHostName();
    } catch (IOException nameless) {
      return server;
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
