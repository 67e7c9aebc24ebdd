package worldkeep.client;

import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import worldkeep.v1.Address;
import worldkeep.v1.Encoding;
import worldkeep.v1.LoadRequest;
import worldkeep.v1.ObjectsGrpc;

/**
 * Sends single loads of one encoding. Those that come while others are under way share a call,
 * since a call costs more than a column. Threads may share it.
 */
final class LoadBatcher {
  private static final int MAX_CALLS = 2;
  private static final int MAX_ADDRESSES = 64;

  private record Wanted(Address address, CompletableFuture<Loaded> answer) {}

  private final Connection connection;
  private final Encoding encoding;
  private final Queue<Wanted> waiting = new ArrayDeque<>();
  private int calls;
  // What follows from an answer may wait for another. This pool adds a thread while it does.
  private final Executor answering =
      new ForkJoinPool(
          Runtime.getRuntime().availableProcessors(),
          ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);

  LoadBatcher(Connection connection, Encoding encoding) {
    this.connection = connection;
    this.encoding = encoding;
  }

  CompletableFuture<Loaded> load(Address address) {
    var wanted = new Wanted(address, new CompletableFuture<>());
    synchronized (this) {
      waiting.add(wanted);
      if (calls == MAX_CALLS) {
        return wanted.answer;
      }
      calls++;
    }
    connection.executor.execute(this::sendNext);
    return wanted.answer;
  }

  private void sendNext() {
    List<Wanted> batch = new ArrayList<>();
    synchronized (this) {
      while (batch.size() < MAX_ADDRESSES && !waiting.isEmpty()) {
        Wanted next = waiting.remove();
        if (!next.answer.isDone()) {
          batch.add(next);
        }
      }
      if (batch.isEmpty()) {
        calls--;
        return;
      }
    }
    send(batch).whenCompleteAsync((done, failure) -> sendNext(), connection.executor);
  }

  private CompletableFuture<Void> send(List<Wanted> batch) {
    Queue<Wanted> left = new ArrayDeque<>(batch);
    return connection
        .retry(connection.patience, node -> attempt(node, left))
        .whenComplete((done, failure) -> fail(left, failure));
  }

  private CompletableFuture<Void> attempt(Node node, Queue<Wanted> left) {
    var request = LoadRequest.newBuilder().setEncoding(encoding);
    left.forEach(wanted -> request.addAddresses(wanted.address));
    Consumer<Loaded> answer = loaded -> left.remove().answer.completeAsync(() -> loaded, answering);
    var call =
        connection.start(
            node, ObjectsGrpc.getLoadMethod(), Connection.TIMEOUT,
            Fragments.ofObjects(false, answer));
    call.sendLast(request.build());
    return call.done;
  }

  private void fail(Queue<Wanted> left, Throwable thrown) {
    if (left.isEmpty()) {
      return;
    }
    WorldkeepException failure =
        thrown == null
            ? new WorldkeepException(Status.Code.INTERNAL, "the load ended without an answer")
            : WorldkeepException.of(thrown);
    for (Wanted wanted : left) {
      if (left.size() > 1 && !failure.isTransient()) {
        send(List.of(wanted)); // one bad address fails a whole call
      } else {
        answering.execute(() -> wanted.answer.completeExceptionally(failure));
      }
    }
  }
}
