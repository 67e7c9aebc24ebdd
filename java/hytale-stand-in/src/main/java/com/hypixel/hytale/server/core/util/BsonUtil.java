package com.hypixel.hytale.server.core.util;

import java.nio.ByteBuffer;
import org.bson.BsonBinaryReader;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.DecoderContext;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;

public class BsonUtil {
  private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();

  public static byte[] writeToBytes(BsonDocument document) {
    var out = new BasicOutputBuffer();
    CODEC.encode(new BsonBinaryWriter(out), document, EncoderContext.builder().build());
    return out.toByteArray();
  }

  public static BsonDocument readFromBytes(byte[] bytes) {
    return readFromBuffer(ByteBuffer.wrap(bytes));
  }

  public static BsonDocument readFromBuffer(ByteBuffer buffer) {
    return CODEC.decode(new BsonBinaryReader(buffer), DecoderContext.builder().build());
  }
}
