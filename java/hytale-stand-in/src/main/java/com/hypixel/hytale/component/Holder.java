package com.hypixel.hytale.component;

import org.bson.BsonDocument;

/** Here its components are just their document. */
public class Holder<T> {
  public final BsonDocument document;

  public Holder(BsonDocument document) {
    this.document = document;
  }
}
