package worldkeep.client;

import io.grpc.Status;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import worldkeep.v1.Address;
import worldkeep.v1.ClaimRequest;
import worldkeep.v1.CloseLeaseRequest;
import worldkeep.v1.CommitRequest;
import worldkeep.v1.CommitResponse;
import worldkeep.v1.Encoding;
import worldkeep.v1.LeasesGrpc;
import worldkeep.v1.LoadedObject;
import worldkeep.v1.ObjectsGrpc;
import worldkeep.v1.OpenLeaseRequest;
import worldkeep.v1.Refusal;
import worldkeep.v1.RenewLeaseRequest;
import worldkeep.v1.RenewLeaseResponse;
import worldkeep.v1.Revision;
import worldkeep.v1.Write;

/**
 * The right to claim objects and to write them, which it keeps alive by heartbeats. Its claims
 * survive a restart of the service. Threads may share it.
 */
public final class Lease implements AutoCloseable {
  /** Hears the news of a lease, one call at a time. It cannot hold up the heartbeats. */
  public interface Listener {
    /** Another server, named {@code by}, wants that claim: save the object and release it. */
    default void asked(Address target, String by) {}

    /** The claim was taken away: drop the object. */
    default void lost(Address target) {}

    /** The lease has expired or was revoked, with all its claims: open another. */
    default void ended() {}
  }

  private final Connection connection;
  private final String holder;
  private final long id;
  private final Duration time;
  private final Listener listener;
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile long renewed;
  private volatile WorldkeepException delay;
  private long sequence;
  private CompletableFuture<?> lastCommit = CompletableFuture.completedFuture(null);
  private CompletableFuture<?> lastNews = CompletableFuture.completedFuture(null);

  private Lease(Connection connection, String holder, long id, Duration time, Listener listener) {
    this.connection = connection;
    this.holder = holder;
    this.id = id;
    this.time = time;
    this.listener = listener;
  }

  static CompletableFuture<Lease> open(
      Connection connection, String holder, Duration time, Listener listener) {
    long asked = System.nanoTime();
    var request = OpenLeaseRequest.newBuilder().setHolder(holder);
    request.setTimeoutMillis(Math.toIntExact(time.toMillis()));
    return connection
        .call(LeasesGrpc.getOpenLeaseMethod(), request.build())
        .thenApply(
            answer -> {
              var lease = new Lease(connection, holder, answer.getLease(), time, listener);
              lease.renewed = asked;
              lease.beat(RenewLeaseResponse.getDefaultInstance());
              return lease;
            });
  }

  /** Returns the number by which the service knows it, and which messages show in hex. */
  public long id() {
    return id;
  }

  /** Tells whether it is known to be over. */
  public boolean hasEnded() {
    return ended.get();
  }

  /** Tells whether a heartbeat was answered so lately that it cannot have expired. */
  public boolean isCurrent() {
    return !hasEnded() && System.nanoTime() - renewed < time.toNanos();
  }

  /** Returns why the commit that is under way has had to be sent again, if it has. */
  public Optional<WorldkeepException> delay() {
    return Optional.ofNullable(delay);
  }

  /**
   * Claims and loads objects. For one that another lease keeps, {@link Loaded#content} throws with
   * the holder's name, and this lease has left the line for it.
   *
   * @param encoding {@code ENCODING_UNSPECIFIED} loads nothing
   * @param wait how long to stay in line, with {@code MODE_WAIT} and {@code MODE_ASK}
   */
  public CompletableFuture<List<Loaded>> claim(
      List<Address> targets, Encoding encoding, ClaimRequest.Mode mode, Duration wait) {
    var request = ClaimRequest.newBuilder().setLease(id).addAllTargets(targets);
    request.setEncoding(encoding).setMode(mode).setWaitMillis(Math.toIntExact(wait.toMillis()));
    return connection
        .collect(LeasesGrpc.getClaimMethod(), request.build(), true)
        .whenComplete((answers, failure) -> endIf(failure, e -> e.code() == Status.Code.ABORTED))
        .thenCompose(
            answers ->
                mode == ClaimRequest.Mode.MODE_TRY
                    ? CompletableFuture.completedFuture(answers)
                    : leaveLine(answers));
  }

  /**
   * Applies all of the writes or none, and gives up the claims of {@code release} with them.
   * Commits are applied once each, in the order of these calls. Each is sent until it is answered,
   * however long that takes, since the next must not overtake it; see {@link #delay}.
   */
  public synchronized CompletableFuture<Revision> commit(
      List<Write> writes, List<Address> release) {
    CommitRequest request =
        Client.newCommit(holder, writes)
            .setLease(id)
            .setSequence(++sequence)
            .addAllRelease(release)
            .build();
    CompletableFuture<Revision> commit =
        lastCommit.thenComposeAsync(before -> send(request), connection.executor);
    lastCommit = commit.handle((revision, failure) -> null);
    return commit.copy();
  }

  /** Ends the lease, and so releases all its claims. Commits that are under way are refused. */
  public CompletableFuture<Void> end() {
    ended.set(true);
    var request = CloseLeaseRequest.newBuilder().setLease(id).build();
    return connection.call(LeasesGrpc.getCloseLeaseMethod(), request).thenAccept(answer -> {});
  }

  /** Blocks until {@link #end} is done. If that fails, the lease expires by itself. */
  @Override
  public void close() {
    end().exceptionally(failure -> null).join();
  }

  private CompletableFuture<List<Loaded>> leaveLine(List<Loaded> answers) {
    List<Address> refused =
        answers.stream()
            .map(Loaded::object)
            .filter(LoadedObject::hasClaimed)
            .map(LoadedObject::getAddress)
            .toList();
    return refused.isEmpty()
        ? CompletableFuture.completedFuture(answers)
        : commit(List.of(), refused).thenApply(revision -> answers);
  }

  private CompletableFuture<Revision> send(CommitRequest request) {
    return connection
        .retry(
            Connection.FOREVER,
            node ->
                connection
                    .ask(node, ObjectsGrpc.getCommitMethod(), request, Connection.TIMEOUT)
                    .whenComplete(
                        (answer, e) -> delay = e == null ? null : WorldkeepException.of(e)))
        .whenComplete(
            (answer, failure) -> {
              delay = null;
              endIf(failure, e -> e.refusal().getReason() == Refusal.Reason.REASON_LEASE_ENDED);
            })
        .thenApply(CommitResponse::getRevision);
  }

  private void endIf(Throwable failure, Predicate<WorldkeepException> isEnd) {
    if (failure != null && isEnd.test(WorldkeepException.of(failure)) && !ended.getAndSet(true)) {
      tell(listener::ended);
    }
  }

  private void beat(RenewLeaseResponse last) {
    var request = RenewLeaseRequest.newBuilder().setLease(id).setVersion(last.getVersion()).build();
    connection
        .retry(Connection.FOREVER, node -> renew(node, request))
        .whenCompleteAsync(
            (news, failure) -> {
              endIf(failure, any -> true);
              if (!hasEnded()) {
                report(last, news);
                beat(news);
              }
            },
            connection.executor);
  }

  private CompletableFuture<RenewLeaseResponse> renew(Node node, RenewLeaseRequest request) {
    long sent = System.nanoTime();
    // The answer comes after a third of the lease's time, which leaves another to try again in.
    Duration timeout = Duration.ofMillis(Math.max(2 * time.toMillis() / 3, 1000));
    return connection
        .ask(node, LeasesGrpc.getRenewLeaseMethod(), request, timeout)
        .whenComplete((news, failure) -> renewed = failure == null ? sent : renewed);
  }

  // The service lists each piece of news until it is acted on.
  private void report(RenewLeaseResponse last, RenewLeaseResponse news) {
    Set<Address> lost = new HashSet<>(last.getLostList());
    Set<RenewLeaseResponse.Wish> asked = new HashSet<>(last.getAskedList());
    for (Address target : news.getLostList()) {
      if (lost.add(target)) {
        tell(() -> listener.lost(target));
      }
    }
    for (RenewLeaseResponse.Wish wish : news.getAskedList()) {
      if (asked.add(wish)) {
        tell(() -> listener.asked(wish.getTarget(), wish.getBy()));
      }
    }
  }

  private synchronized void tell(Runnable news) {
    lastNews =
        lastNews
            .thenRunAsync(news, connection.executor)
            .exceptionally(
                failure -> {
                  System.getLogger(Lease.class.getName())
                      .log(System.Logger.Level.ERROR, "a lease's listener has failed", failure);
                  return null;
                });
  }
}
