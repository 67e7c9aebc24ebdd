package worldkeep.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.grpc.Status;
import java.util.function.Consumer;
import java.util.function.Function;
import worldkeep.v1.Fragment;
import worldkeep.v1.LoadResponse;
import worldkeep.v1.LoadedObject;

/** Joins the fragments of one call's responses, and passes on whole ones. */
final class Fragments<A> implements Consumer<A> {
  private final Parser<A> parser;
  private final Function<A, Fragment> fragmentOf;
  private final Consumer<A> sink;
  private ByteString pieces = ByteString.EMPTY;

  Fragments(Parser<A> parser, Function<A, Fragment> fragmentOf, Consumer<A> sink) {
    this.parser = parser;
    this.fragmentOf = fragmentOf;
    this.sink = sink;
  }

  /** Passes on each object of a load or a claim. */
  static Consumer<LoadResponse> ofObjects(boolean ofClaim, Consumer<Loaded> sink) {
    return new Fragments<>(
        LoadResponse.parser(),
        LoadResponse::getFragment,
        response -> {
          for (LoadedObject object : response.getObjectsList()) {
            sink.accept(new Loaded(object, response.getRevision(), ofClaim));
          }
        });
  }

  @Override
  public void accept(A response) {
    Fragment fragment = fragmentOf.apply(response);
    if (fragment.getData().isEmpty()) {
      sink.accept(response);
      return;
    }
    pieces = pieces.concat(fragment.getData());
    if (fragment.getLast()) {
      ByteString whole = pieces;
      pieces = ByteString.EMPTY;
      try {
        sink.accept(parser.parseFrom(whole));
      } catch (InvalidProtocolBufferException e) {
        throw new WorldkeepException(Status.Code.INTERNAL, "a response does not parse: " + e);
      }
    }
  }
}
