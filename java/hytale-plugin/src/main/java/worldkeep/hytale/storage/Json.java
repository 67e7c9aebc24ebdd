package worldkeep.hytale.storage;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import org.bson.BSONException;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;
import org.bson.json.JsonMode;
import org.bson.json.JsonParseException;
import org.bson.json.JsonWriterSettings;

/** The game's JSON files, read with the parser that the game uses. */
final class Json {
  private static final JsonWriterSettings AS_THE_GAME =
      JsonWriterSettings.builder()
          .outputMode(JsonMode.RELAXED)
          .indent(true)
          .binaryConverter(
              (value, out) -> {
                out.writeStartObject();
                out.writeString("$binary", Base64.getEncoder().encodeToString(value.getData()));
                out.writeString("$type", String.format("%02X", value.getType()));
                out.writeEndObject();
              })
          .build();

  private Json() {}

  static BsonDocument read(Path file) throws IOException {
    try {
      return BsonDocument.parse(Files.readString(file).replaceFirst("^\uFEFF", ""));
    } catch (NoSuchFileException e) {
      throw new IOException(file + " is missing", e);
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8; save it as UTF-8", e);
    } catch (JsonParseException | BSONException | IllegalArgumentException e) {
      throw new IOException(file + " is not a JSON object: " + e.getMessage(), e);
    }
  }

  /** As the game does, it takes the file's .bak if the file cannot be read. */
  static BsonDocument readOrBackup(Path file) throws IOException {
    try {
      return read(file);
    } catch (IOException e) {
      Path backup = file.resolveSibling(file.getFileName() + ".bak");
      if (!Files.exists(backup) || e.getCause() instanceof CharacterCodingException) {
        throw e;
      }
      return read(backup);
    }
  }

  static byte[] toText(BsonDocument document) {
    return document.toJson(AS_THE_GAME).getBytes(StandardCharsets.UTF_8);
  }

  static BsonDocument fromBson(byte[] bson) {
    return new RawBsonDocument(bson).decode(new BsonDocumentCodec());
  }

  static byte[] toBson(BsonDocument document) {
    var out = new BasicOutputBuffer();
    new BsonDocumentCodec()
        .encode(new BsonBinaryWriter(out), document, EncoderContext.builder().build());
    return out.toByteArray();
  }
}
