package com.hypixel.hytale.logger;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;

public class HytaleLogger {
  public final List<String> lines = new CopyOnWriteArrayList<>();

  public Api at(Level level) {
    return text -> lines.add(level + " " + text);
  }

  public interface Api {
    void log(String text);
  }
}
