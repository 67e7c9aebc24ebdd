package com.hypixel.hytale.component;

public class Store<T> {
  private final T externalData;

  public Store(T externalData) {
    this.externalData = externalData;
  }

  public T getExternalData() {
    return externalData;
  }
}
