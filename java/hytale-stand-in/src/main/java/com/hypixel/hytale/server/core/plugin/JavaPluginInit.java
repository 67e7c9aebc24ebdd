package com.hypixel.hytale.server.core.plugin;

import com.hypixel.hytale.logger.HytaleLogger;
import java.nio.file.Path;

public class JavaPluginInit {
  final Path dataDirectory;
  final HytaleLogger logger;

  public JavaPluginInit(Path dataDirectory, HytaleLogger logger) {
    this.dataDirectory = dataDirectory;
    this.logger = logger;
  }
}
