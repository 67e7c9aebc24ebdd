package worldkeep.client;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import worldkeep.v1.LoadResponse;

/** Calls that carry the token, and are sent again until a node answers. Threads may share it. */
final class Connection {
  static final Duration FOREVER = Duration.ofDays(36_500);
  static final Duration TIMEOUT = Duration.ofMinutes(1);

  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  final Duration patience;
  /** It is never shut down, so that every future completes. Its threads end when idle. */
  final Executor executor = Executors.newCachedThreadPool(threads("worldkeep-client-%d"));

  private final List<String> given;
  private final String token;
  private final SSLContext tls;
  private final EventLoopGroup loop = new NioEventLoopGroup(1, threads("worldkeep-network-%d"));
  private final Map<String, Node> nodes = new HashMap<>();
  private String current;
  private int next;
  private boolean followsLeader;
  private volatile boolean closed;

  Connection(List<String> given, String token, SSLContext tls, Duration patience) {
    this.given = given;
    this.token = token;
    this.tls = tls;
    this.patience = patience;
    current = given.get(0);
  }

  private static ThreadFactory threads(String name) {
    return new ThreadFactoryBuilder().setDaemon(true).setNameFormat(name).build();
  }

  synchronized void close() {
    closed = true;
    nodes.values().forEach(node -> node.channel.shutdownNow());
    loop.shutdownGracefully(100, 1000, TimeUnit.MILLISECONDS);
  }

  <Q, A> Call<Q, A> start(
      Node node, MethodDescriptor<Q, A> method, Duration timeout, Consumer<A> sink) {
    var headers = new Metadata();
    if (!token.isEmpty()) {
      headers.put(AUTHORIZATION, "Bearer " + token);
    }
    CallOptions options = CallOptions.DEFAULT;
    if (!timeout.equals(FOREVER)) {
      options = options.withDeadlineAfter(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }
    return new Call<>(node, method, options, headers, sink);
  }

  /** Makes one attempt at a call that has one response. */
  <Q, A> CompletableFuture<A> ask(
      Node node, MethodDescriptor<Q, A> method, Q request, Duration timeout) {
    List<A> answers = new ArrayList<>();
    Call<Q, A> call = start(node, method, timeout, answers::add);
    call.sendLast(request);
    return call.done.thenApply(done -> answers.get(0));
  }

  <Q, A> CompletableFuture<A> call(MethodDescriptor<Q, A> method, Q request) {
    return retry(patience, node -> ask(node, method, request, TIMEOUT));
  }

  /** Gives all the objects of a load or a claim. */
  <Q> CompletableFuture<List<Loaded>> collect(
      MethodDescriptor<Q, LoadResponse> method, Q request, boolean ofClaim) {
    return retry(
        patience,
        node -> {
          List<Loaded> objects = new ArrayList<>();
          var call = start(node, method, FOREVER, Fragments.ofObjects(ofClaim, objects::add));
          call.sendLast(request);
          return call.done.thenApply(done -> objects);
        });
  }

  /**
   * Makes attempts until one succeeds or fails for good, until the result is cancelled, or until
   * {@code limit} has passed since the first one failed.
   */
  <T> CompletableFuture<T> retry(Duration limit, Function<Node, CompletableFuture<T>> attempt) {
    var attempts = new Attempts<>(limit, attempt);
    attempts.run();
    return attempts.result;
  }

  private synchronized Node node() {
    if (closed) {
      throw new WorldkeepException(Status.Code.CANCELLED, "the client is closed");
    }
    return nodes.computeIfAbsent(current, address -> new Node(address, tls, loop, executor));
  }

  // A named leader that fails too may be out of date, so a given node comes after it.
  private synchronized void moveOn(Node failed, String leader) {
    if (failed.address.equals(current)) {
      followsLeader = !leader.isEmpty() && !followsLeader;
      next = followsLeader ? next : (next + 1) % given.size();
      current = followsLeader ? leader : given.get(next);
    }
  }

  private final class Attempts<T> implements Runnable {
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final Duration limit;
    private final Function<Node, CompletableFuture<T>> attempt;
    private long pause;
    private long firstFailure;

    Attempts(Duration limit, Function<Node, CompletableFuture<T>> attempt) {
      this.limit = limit;
      this.attempt = attempt;
    }

    @Override
    public void run() {
      if (result.isDone()) {
        return;
      }
      try {
        Node node = node();
        if (pause > 0) {
          node.channel.resetConnectBackoff();
        }
        attempt.apply(node).whenComplete((value, failure) -> ended(node, value, failure));
      } catch (RuntimeException e) {
        result.completeExceptionally(WorldkeepException.of(e));
      }
    }

    private void ended(Node node, T value, Throwable thrown) {
      if (thrown == null) {
        result.complete(value);
        return;
      }
      WorldkeepException failure = WorldkeepException.of(thrown);
      firstFailure = pause == 0 ? System.nanoTime() : firstFailure;
      if (failure.isTransient() && failure.code() != Status.Code.RESOURCE_EXHAUSTED) {
        moveOn(node, failure.leader());
      }
      if (!failure.isTransient() || System.nanoTime() - firstFailure >= limit.toNanos()) {
        result.completeExceptionally(failure);
        return;
      }
      pause = Math.min(Math.max(2 * pause, FIRST_PAUSE_MILLIS), LONGEST_PAUSE_MILLIS);
      CompletableFuture.delayedExecutor(pause, TimeUnit.MILLISECONDS, executor).execute(this);
    }
  }
}
