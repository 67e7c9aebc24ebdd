package worldkeep.client;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import worldkeep.v1.StreamsGrpc;
import worldkeep.v1.WatchTickingRequest;
import worldkeep.v1.WatchTickingResponse;

/**
 * Which cells tick, and then which start and stop. After a break it resumes by itself.
 *
 * <p>The listener gets one response for each mark, with all that came since the last. If it says
 * {@code afresh}, forget everything; then apply its {@code columns} in order. The stream waits
 * while the listener runs, and fails if that throws.
 */
public final class TickingStream implements AutoCloseable {
  private final ResumingCall<WatchTickingRequest, WatchTickingResponse> call = new ResumingCall<>();
  private final Consumer<WatchTickingResponse> listener;
  private volatile WatchTickingRequest request;

  TickingStream(
      Connection connection, WatchTickingRequest request, Consumer<WatchTickingResponse> listener) {
    this.request = request;
    this.listener = listener;
    call.start(connection, node -> open(connection, node));
  }

  /** Returns a future that completes when the stream is closed, or fails if it cannot go on. */
  public CompletableFuture<Void> done() {
    return call.done();
  }

  @Override
  public void close() {
    call.close();
  }

  private Call<WatchTickingRequest, WatchTickingResponse> open(Connection connection, Node node) {
    var unmarked = WatchTickingResponse.newBuilder();
    Consumer<WatchTickingResponse> sink =
        response -> {
          if (response.getAfresh()) {
            unmarked.clear();
          }
          unmarked.mergeFrom(response);
          if (response.hasMark()) {
            WatchTickingResponse all = unmarked.build();
            unmarked.clear();
            request = request.toBuilder().setResume(response.getMark()).build();
            listener.accept(all);
          }
        };
    var whole =
        new Fragments<>(WatchTickingResponse.parser(), WatchTickingResponse::getFragment, sink);
    var opened =
        connection.start(node, StreamsGrpc.getWatchTickingMethod(), Connection.FOREVER, whole);
    opened.sendLast(request);
    return opened;
  }
}
