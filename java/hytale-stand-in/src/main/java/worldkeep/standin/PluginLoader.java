package worldkeep.standin;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.bson.BsonDocument;

/** Loads a plugin's jar as the game does, whose own classes come first. */
public final class PluginLoader extends URLClassLoader {
  private static final Pattern OF_THE_GAME =
      Pattern.compile("(com\\.hypixel|org\\.bson|it\\.unimi|com\\.github\\.luben)\\..*");
  private static final Pattern OF_OTHER_VERSIONS =
      Pattern.compile("(io\\.netty|com\\.google)\\..*");

  public PluginLoader(Path jar) throws IOException {
    super(new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (OF_OTHER_VERSIONS.matcher(name).matches()) {
      throw new LinkageError("the server has another version of " + name);
    }
    return OF_THE_GAME.matcher(name).matches()
        ? PluginLoader.class.getClassLoader().loadClass(name)
        : super.loadClass(name, resolve);
  }

  BsonDocument manifest() throws IOException {
    try (InputStream in = findResource("manifest.json").openStream()) {
      return BsonDocument.parse(new String(in.readAllBytes(), StandardCharsets.UTF_8));
    }
  }
}
