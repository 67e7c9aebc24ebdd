package worldkeep.client;

import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A stream that is opened again whenever it breaks, until it is closed. Threads may share it. */
final class ResumingCall<Q, A> {
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private Call<Q, A> call;

  /** Begins. {@code open} is called under this object's lock, and sends the first request. */
  void start(Connection connection, Function<Node, Call<Q, A>> open) {
    connection
        .retry(Connection.FOREVER, node -> attempt(node, open))
        .whenComplete(
            (end, failure) -> {
              if (failure == null) {
                done.complete(null);
              } else {
                done.completeExceptionally(failure);
              }
            });
  }

  CompletableFuture<Void> done() {
    return done.copy();
  }

  /** Sends a further request, which is lost if the stream is broken. */
  synchronized void send(Q request) {
    if (call != null) {
      call.send(request);
    }
  }

  void close() {
    done.complete(null);
    synchronized (this) {
      if (call != null) {
        call.cancel();
      }
    }
  }

  private synchronized CompletableFuture<Void> attempt(Node node, Function<Node, Call<Q, A>> open) {
    if (done.isDone()) {
      return CompletableFuture.completedFuture(null);
    }
    call = open.apply(node);
    return call.done;
  }
}
