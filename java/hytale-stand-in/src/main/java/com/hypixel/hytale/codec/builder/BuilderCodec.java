package com.hypixel.hytale.codec.builder;

import com.hypixel.hytale.codec.Codec;
import java.util.function.Supplier;

public class BuilderCodec<T> implements Codec<T> {
  private final Supplier<T> supplier;

  private BuilderCodec(Supplier<T> supplier) {
    this.supplier = supplier;
  }

  public static <T> Builder<T> builder(Class<T> type, Supplier<T> supplier) {
    return new Builder<>(new BuilderCodec<>(supplier));
  }

  @Override
  public T create() {
    return supplier.get();
  }

  public static class Builder<T> {
    private final BuilderCodec<T> codec;

    private Builder(BuilderCodec<T> codec) {
      this.codec = codec;
    }

    public BuilderCodec<T> build() {
      return codec;
    }
  }
}
