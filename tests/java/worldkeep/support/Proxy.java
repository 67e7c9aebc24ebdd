package worldkeep.support;

import io.grpc.CallOptions;
import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Stands before a real service, and holds up, drops or changes the calls that a test chooses. */
public final class Proxy implements AutoCloseable {
  /** Answers one call. {@code service} passes the request on, and gives the responses. */
  public interface Rule {
    List<byte[]> answer(Supplier<List<byte[]>> service) throws Exception;
  }

  /** Holds up the calls of a method until it is opened. */
  public static final class Gate {
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch open = new CountDownLatch(1);

    public void awaitCall() throws InterruptedException {
      reached.await();
    }

    public void open() {
      open.countDown();
    }

    private void pass() throws InterruptedException {
      reached.countDown();
      open.await();
    }
  }

  private final Map<String, Rule> rules = new ConcurrentHashMap<>();
  private final ManagedChannel upstream;
  private final io.grpc.Server server;

  public Proxy(String service) throws IOException {
    upstream = NettyChannelBuilder.forTarget(service).usePlaintext().build();
    var anyMethod =
        new HandlerRegistry() {
          @Override
          public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
            var method = MethodDescriptor.newBuilder(new Bytes(), new Bytes());
            method.setType(MethodDescriptor.MethodType.SERVER_STREAMING).setFullMethodName(name);
            return ServerMethodDefinition.create(method.build(), Proxy.this::start);
          }
        };
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0))
            .permitKeepAliveTime(1, TimeUnit.SECONDS)
            .maxInboundMessageSize(128 << 20)
            .fallbackHandlerRegistry(anyMethod)
            .build()
            .start();
  }

  public String address() {
    return "127.0.0.1:" + server.getPort();
  }

  public void on(String method, Rule rule) {
    rules.put(method, rule);
  }

  public void pass(String method) {
    rules.remove(method);
  }

  public void refuse(String method, Status status) {
    on(method, service -> {
      throw status.asRuntimeException();
    });
  }

  public Gate hold(String method) {
    var gate = new Gate();
    on(method, service -> {
      gate.pass();
      return service.get();
    });
    return gate;
  }

  /** The next call is applied, and its answer waits at the gate. */
  public Gate holdAnswer(String method) {
    var gate = new Gate();
    on(method, service -> {
      pass(method);
      List<byte[]> answer = service.get();
      gate.pass();
      return answer;
    });
    return gate;
  }

  /** The next call is applied. Once the gate is open, it fails without its answer. */
  public Gate dropAnswer(String method) {
    var gate = new Gate();
    on(method, service -> {
      pass(method);
      service.get();
      gate.pass();
      throw Status.UNAVAILABLE.asRuntimeException();
    });
    return gate;
  }

  @Override
  public void close() {
    server.shutdownNow();
    upstream.shutdownNow();
  }

  private ServerCall.Listener<byte[]> start(ServerCall<byte[], byte[]> call, Metadata headers) {
    call.request(1);
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(byte[] request) {
        var method = call.getMethodDescriptor();
        Rule rule = rules.getOrDefault(method.getBareMethodName(), Supplier::get);
        try {
          List<byte[]> responses = rule.answer(() -> forward(method, request));
          call.sendHeaders(new Metadata());
          responses.forEach(call::sendMessage);
          call.close(Status.OK, new Metadata());
        } catch (Exception e) {
          Metadata trailers = Status.trailersFromThrowable(e);
          call.close(Status.fromThrowable(e), trailers == null ? new Metadata() : trailers);
        }
      }
    };
  }

  private List<byte[]> forward(MethodDescriptor<byte[], byte[]> method, byte[] request) {
    upstream.resetConnectBackoff();
    List<byte[]> responses = new ArrayList<>();
    io.grpc.stub.ClientCalls
        .blockingServerStreamingCall(upstream, method, CallOptions.DEFAULT, request)
        .forEachRemaining(responses::add);
    return responses;
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
    }

    @Override
    public byte[] parse(InputStream stream) {
      try {
        return stream.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
