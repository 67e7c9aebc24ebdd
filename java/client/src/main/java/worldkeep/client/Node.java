package worldkeep.client;

import com.google.common.net.HostAndPort;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.security.cert.CertificateException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/** The channel to one address. Threads may share it. */
final class Node {
  private static final int MAX_MESSAGE_BYTES = 64 << 20;
  private static final int WINDOW_BYTES = 4 << 20;

  final String address;
  final ManagedChannel channel;
  private volatile Throwable badCertificate;

  /** Without {@code tls} it is plain text. */
  Node(String address, SSLContext tls, EventLoopGroup loop, Executor executor) {
    this.address = address;
    HostAndPort target = parse(address);
    channel =
        NettyChannelBuilder.forAddress(target.getHost(), target.getPort())
            .usePlaintext()
            .eventLoopGroup(loop)
            .channelFactory(() -> newSocket(target, tls))
            .executor(executor)
            .proxyDetector(any -> null)
            .disableRetry()
            .disableServiceConfigLookUp()
            .keepAliveTime(10, TimeUnit.SECONDS)
            .keepAliveTimeout(5, TimeUnit.SECONDS)
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMessageSize(MAX_MESSAGE_BYTES)
            .build();
  }

  static HostAndPort parse(String address) {
    HostAndPort target = HostAndPort.fromString(address);
    if (!target.hasPort() || target.getHost().isEmpty()) {
      throw new IllegalArgumentException("\"" + address + "\" is not of the form HOST:PORT");
    }
    return target;
  }

  /** Explains a call that has ended so. Of a refused certificate, gRPC knows no cause. */
  WorldkeepException failure(Status status, Metadata trailers) {
    Throwable refused = badCertificate;
    if (refused == null) {
      return WorldkeepException.ofCall(address, status, trailers);
    }
    return new WorldkeepException(
        Status.Code.FAILED_PRECONDITION,
        "the certificate of " + address + " is not accepted: " + refused.getMessage());
  }

  // Debian's Netty cannot negotiate HTTP/2 for gRPC, so the JDK's TLS goes beneath gRPC instead.
  private NioSocketChannel newSocket(HostAndPort target, SSLContext tls) {
    var socket = new NioSocketChannel();
    if (tls == null) {
      return socket;
    }
    SSLEngine engine = tls.createSSLEngine(target.getHost(), target.getPort());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"h2"});
    parameters.setEndpointIdentificationAlgorithm("HTTPS"); // which checks the host's name
    engine.setSSLParameters(parameters);
    var handler = new SslHandler(engine);
    socket.pipeline().addFirst(handler);
    handler.handshakeFuture().addListener(done -> badCertificate = certificateFault(done.cause()));
    return socket;
  }

  private static Throwable certificateFault(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateException) {
        return cause;
      }
    }
    return null;
  }
}
