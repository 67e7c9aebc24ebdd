package com.hypixel.hytale.server.core.plugin.registry;

import com.hypixel.hytale.codec.Codec;
import java.util.Map;

public class CodecMapRegistry<T, C extends Codec<? extends T>> {
  private final Map<String, Codec<?>> codecs;

  public CodecMapRegistry(Map<String, Codec<?>> codecs) {
    this.codecs = codecs;
  }

  public CodecMapRegistry<T, C> register(String id, Class<? extends T> type, C codec) {
    codecs.put(id, codec);
    return this;
  }
}
