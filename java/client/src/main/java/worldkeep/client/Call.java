package worldkeep.client;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One attempt at a call, on one node. It takes each response only once the last is dealt with. */
final class Call<Q, A> {
  /** Completes after the last response. */
  final CompletableFuture<Void> done = new CompletableFuture<>();

  private final ClientCall<Q, A> call;
  private boolean cancelled;

  Call(Node node, MethodDescriptor<Q, A> method, CallOptions options, Metadata headers,
      Consumer<A> sink) {
    // The caller may be serving a gRPC call of its own, whose end must not cancel this one.
    Context outer = Context.ROOT.attach();
    try {
      call = node.channel.newCall(method, options);
      call.start(new Listener(node, sink), headers);
    } finally {
      Context.ROOT.detach(outer);
    }
    request();
  }

  synchronized void send(Q request) {
    if (!cancelled) {
      call.sendMessage(request);
    }
  }

  synchronized void sendLast(Q request) {
    if (!cancelled) {
      call.sendMessage(request);
      call.halfClose();
    }
  }

  synchronized void cancel() {
    cancelled = true;
    call.cancel("it is no longer wanted", null);
  }

  private synchronized void request() {
    call.request(1);
  }

  private final class Listener extends ClientCall.Listener<A> {
    private final Node node;
    private final Consumer<A> sink;

    Listener(Node node, Consumer<A> sink) {
      this.node = node;
      this.sink = sink;
    }

    @Override
    public void onMessage(A response) {
      try {
        sink.accept(response);
        request();
      } catch (RuntimeException e) {
        cancel();
        done.completeExceptionally(e);
      }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (status.isOk()) {
        done.complete(null);
      } else {
        done.completeExceptionally(node.failure(status, trailers));
      }
    }
  }
}
