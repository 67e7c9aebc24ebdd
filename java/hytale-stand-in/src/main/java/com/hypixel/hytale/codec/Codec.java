package com.hypixel.hytale.codec;

public interface Codec<T> {
  /** The stand-in's own, for decoding a document that has only its type. */
  T create();
}
