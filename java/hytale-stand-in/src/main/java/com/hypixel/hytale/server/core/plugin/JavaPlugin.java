package com.hypixel.hytale.server.core.plugin;

import com.hypixel.hytale.codec.Codec;
import com.hypixel.hytale.codec.lookup.StringCodecMapCodec;
import com.hypixel.hytale.logger.HytaleLogger;
import com.hypixel.hytale.server.core.command.system.CommandRegistry;
import com.hypixel.hytale.server.core.plugin.registry.CodecMapRegistry;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

public abstract class JavaPlugin {
  private final JavaPluginInit init;
  private final CommandRegistry commands = new CommandRegistry();
  private final Map<Object, Map<String, Codec<?>>> codecs = new HashMap<>();

  public JavaPlugin(JavaPluginInit init) {
    this.init = init;
  }

  public Path getDataDirectory() {
    return init.dataDirectory;
  }

  public HytaleLogger getLogger() {
    return init.logger;
  }

  public CommandRegistry getCommandRegistry() {
    return commands;
  }

  public <T, C extends Codec<? extends T>> CodecMapRegistry<T, C> getCodecRegistry(
      StringCodecMapCodec<T, C> of) {
    return new CodecMapRegistry<>(registered(of));
  }

  protected void setup() {}

  protected void shutdown() {}

  // The rest is the stand-in's own.

  public final Map<String, Codec<?>> registered(StringCodecMapCodec<?, ?> of) {
    return codecs.computeIfAbsent(of, none -> new HashMap<>());
  }

  public final void runSetup() {
    setup();
  }

  public final void runShutdown() {
    shutdown();
  }
}
