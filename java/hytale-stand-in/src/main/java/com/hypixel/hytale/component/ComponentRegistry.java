package com.hypixel.hytale.component;

import org.bson.BsonDocument;

public class ComponentRegistry<T> {
  public BsonDocument serialize(Holder<T> holder) {
    return holder.document;
  }

  public Holder<T> deserialize(BsonDocument document) {
    return new Holder<>(document);
  }
}
