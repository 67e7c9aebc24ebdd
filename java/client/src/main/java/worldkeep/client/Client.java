package worldkeep.client;

import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import worldkeep.v1.Address;
import worldkeep.v1.CommitRequest;
import worldkeep.v1.CommitResponse;
import worldkeep.v1.Encoding;
import worldkeep.v1.ListRequest;
import worldkeep.v1.ListResponse;
import worldkeep.v1.LoadRequest;
import worldkeep.v1.ObjectsGrpc;
import worldkeep.v1.Revision;
import worldkeep.v1.WatchTickingRequest;
import worldkeep.v1.WatchTickingResponse;
import worldkeep.v1.WatchViewsRequest;
import worldkeep.v1.WatchViewsResponse;
import worldkeep.v1.Write;

/**
 * A connection to a worldkeep service, or to the nodes of a cluster. Threads may share it.
 *
 * <p>It repeats each call that fails for a passing reason, on whichever node leads, until its
 * {@linkplain Builder#patience patience} is over.
 *
 * <pre>{@code
 * try (Client client = Client.to("127.0.0.1:7450").connect()) {
 *   Loaded home = client.load(Addresses.column("demo", 0, 0), Encoding.ENCODING_COMPACT).join();
 *   Column column = Contents.column(home.content().orElseThrow());
 *   System.out.println(Contents.blockAt(column, 0, 99, 0));
 * }
 * }</pre>
 */
public final class Client implements AutoCloseable {
  private final Connection connection;
  private final String name;
  private final Map<Encoding, LoadBatcher> batchers = new ConcurrentHashMap<>();

  private Client(Connection connection, String name) {
    this.connection = connection;
    this.name = name;
  }

  /**
   * Begins to set up a client.
   *
   * @param addresses {@code HOST:PORT}, or that of each node with commas between
   * @throws IllegalArgumentException if one is not of that form
   */
  public static Builder to(String addresses) {
    return new Builder(addresses);
  }

  /** Loads one object. Loads that are asked for at about the same time travel together. */
  public CompletableFuture<Loaded> load(Address address, Encoding encoding) {
    return batchers.computeIfAbsent(encoding, e -> new LoadBatcher(connection, e)).load(address);
  }

  /** Loads many objects, an area, a portion or the past, all as of one revision and in order. */
  public CompletableFuture<List<Loaded>> load(LoadRequest request) {
    return connection.collect(ObjectsGrpc.getLoadMethod(), request, false);
  }

  /**
   * Gives {@code sink} each entry of every page. It fails with {@code DATA_LOSS} where damage may
   * hide objects, so a listing that succeeds is whole.
   */
  public CompletableFuture<Void> list(ListRequest request, Consumer<ListResponse.Entry> sink) {
    return call(ObjectsGrpc.getListMethod(), request)
        .thenComposeAsync(
            page -> {
              if (page.getGapsCount() > 0) {
                throw new WorldkeepException(Status.Code.DATA_LOSS, page.getGaps(0));
              }
              page.getEntriesList().forEach(sink);
              return page.getNextPage().isEmpty()
                  ? CompletableFuture.completedFuture(null)
                  : list(request.toBuilder().setPage(page.getNextPage()).build(), sink);
            },
            connection.executor);
  }

  /**
   * Applies all of the writes or none, without a lease, and never twice. They are durable when the
   * future completes with their revision.
   */
  public CompletableFuture<Revision> commit(List<Write> writes) {
    return call(ObjectsGrpc.getCommitMethod(), newCommit(name, writes).build())
        .thenApply(CommitResponse::getRevision);
  }

  /**
   * Opens a lease under the client's name, and keeps it alive.
   *
   * @param time how long it outlasts its last heartbeat, as after a crash
   */
  public CompletableFuture<Lease> openLease(Duration time, Lease.Listener listener) {
    return Lease.open(connection, name, time, listener);
  }

  /**
   * Follows the columns of some views. See {@link ViewStream}.
   *
   * @param first the world, the encoding, the first views and what the caller already has
   */
  public ViewStream watchViews(WatchViewsRequest first, Consumer<WatchViewsResponse> listener) {
    return new ViewStream(connection, first, listener);
  }

  /** Follows which cells tick. See {@link TickingStream}. */
  public TickingStream watchTicking(
      WatchTickingRequest request, Consumer<WatchTickingResponse> listener) {
    return new TickingStream(connection, request, listener);
  }

  /**
   * Makes any other call that has one response, such as {@code WorldsGrpc.getListWorldsMethod()}.
   * One that changes something may have been applied by an earlier attempt.
   */
  public <Q, A> CompletableFuture<A> call(MethodDescriptor<Q, A> method, Q request) {
    return connection.call(method, request);
  }

  /** Fails whatever is under way. A lease that was not closed lasts until its time is over. */
  @Override
  public void close() {
    connection.close();
  }

  static CommitRequest.Builder newCommit(String author, List<Write> writes) {
    UUID id = UUID.randomUUID();
    ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES);
    bytes.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
    return CommitRequest.newBuilder()
        .setAuthor(author)
        .addAllWrites(writes)
        .setRequestId(ByteString.copyFrom(bytes.array()));
  }

  /** The settings of a client. */
  public static final class Builder {
    // The service remembers a commit for ten minutes, so a later attempt could apply it twice.
    private static final Duration LONGEST_PATIENCE = Duration.ofMinutes(8);

    private final List<String> addresses;
    private String name = "";
    private String token = "";
    private SSLContext tls;
    private Duration patience = Duration.ofSeconds(30);

    private Builder(String addresses) {
      this.addresses = Stream.of(addresses.split(",", -1)).map(String::strip).toList();
      this.addresses.forEach(Node::parse);
    }

    /** Names the game server in the log of commits, and to others who want what it has claimed. */
    public Builder name(String name) {
      this.name = name;
      return this;
    }

    /** Sends that secret with each call. */
    public Builder token(String token) {
      if (!token.strip().matches("\\p{Graph}*")) {
        throw new IllegalArgumentException("the token has characters that no token has");
      }
      this.token = token.strip();
      return this;
    }

    /** Uses TLS, and trusts the authorities that the JVM does. */
    public Builder tls() throws GeneralSecurityException {
      tls = SSLContext.getDefault();
      return this;
    }

    /** Uses TLS, and trusts only the certificates in that PEM file. */
    public Builder tls(Path authorities) throws IOException, GeneralSecurityException {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      byte[] pem = Files.readString(authorities).replace("\uFEFF", "")
          .getBytes(StandardCharsets.UTF_8);
      var factory = CertificateFactory.getInstance("X.509");
      for (Certificate each : factory.generateCertificates(new ByteArrayInputStream(pem))) {
        trusted.setCertificateEntry(Integer.toString(trusted.size()), each);
      }
      if (trusted.size() == 0) {
        throw new CertificateException(authorities + " has no certificate");
      }
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      tls = SSLContext.getInstance("TLS");
      tls.init(null, trust.getTrustManagers(), null);
      return this;
    }

    /** Sets for how long a call is repeated: 30 seconds by default, and at most 8 minutes. */
    public Builder patience(Duration patience) {
      if (patience.compareTo(LONGEST_PATIENCE) > 0) {
        throw new IllegalArgumentException("the patience is beyond the limit of 8 minutes");
      }
      this.patience = patience;
      return this;
    }

    /** Makes the client. It reaches for the service at its first call. */
    public Client connect() {
      return new Client(new Connection(addresses, token, tls, patience), name);
    }
  }
}
