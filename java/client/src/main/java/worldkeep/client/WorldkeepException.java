package worldkeep.client;

import com.google.common.base.Throwables;
import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Metadata;
import io.grpc.Status;
import io.netty.handler.ssl.NotSslRecordException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import worldkeep.v1.ErrorStatus;
import worldkeep.v1.Refusal;

/** A call has failed, or an object cannot be had. The message names the place and the cause. */
public final class WorldkeepException extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Metadata.Key<byte[]> DETAILS =
      Metadata.Key.of("grpc-status-details-bin", Metadata.BINARY_BYTE_MARSHALLER);
  private static final Metadata.Key<String> LEADER =
      Metadata.Key.of("worldkeep-leader", Metadata.ASCII_STRING_MARSHALLER);

  private final Status.Code code;
  private final Refusal refusal;
  private final String leader;

  /** Makes one that is about no particular object. */
  public WorldkeepException(Status.Code code, String message) {
    this(code, message, Refusal.getDefaultInstance(), "");
  }

  WorldkeepException(Status.Code code, String message, Refusal refusal, String leader) {
    super(message);
    this.code = code;
    this.refusal = refusal;
    this.leader = leader;
  }

  /** Takes the failure of a future out of what wraps it. Any other failure becomes INTERNAL. */
  public static WorldkeepException of(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof WorldkeepException known) {
        return known;
      }
      if (cause instanceof TimeoutException) {
        return new WorldkeepException(
            Status.Code.DEADLINE_EXCEEDED, "the service did not answer in time");
      }
    }
    var other = new WorldkeepException(Status.Code.INTERNAL, failure.toString());
    other.initCause(failure);
    return other;
  }

  static WorldkeepException ofCall(String node, Status status, Metadata trailers) {
    Status.Code code = status.getCode();
    String message = Objects.toString(status.getDescription(), code.name());
    if (status.getCause() != null) {
      // It arose on this side. gRPC calls some broken connections UNKNOWN or INTERNAL.
      Throwable cause = Throwables.getRootCause(status.getCause());
      String why =
          cause instanceof NotSslRecordException
              ? "it does not use TLS"
              : Objects.toString(cause.getMessage(), cause.toString());
      message = "the connection to " + node + " has failed: " + why;
      if (code == Status.Code.UNKNOWN || code == Status.Code.INTERNAL) {
        code = Status.Code.UNAVAILABLE;
      }
    }
    return new WorldkeepException(
        code, message, refusalIn(trailers), Objects.toString(trailers.get(LEADER), ""));
  }

  private static Refusal refusalIn(Metadata trailers) {
    byte[] details = Objects.requireNonNullElse(trailers.get(DETAILS), new byte[0]);
    try {
      for (Any detail : ErrorStatus.parseFrom(details).getDetailsList()) {
        if (detail.is(Refusal.class)) {
          return detail.unpack(Refusal.class);
        }
      }
      return Refusal.getDefaultInstance();
    } catch (InvalidProtocolBufferException notOurs) {
      return Refusal.getDefaultInstance();
    }
  }

  /** Returns gRPC's code for it. */
  public Status.Code code() {
    return code;
  }

  /** Returns the object at fault and the reason. Both are unset if the service named neither. */
  public Refusal refusal() {
    return refusal;
  }

  /** Tells whether the same call may succeed later. A commit that failed so may be applied. */
  public boolean isTransient() {
    return code == Status.Code.UNAVAILABLE
        || code == Status.Code.DEADLINE_EXCEEDED
        || code == Status.Code.CANCELLED
        || code == Status.Code.RESOURCE_EXHAUSTED;
  }

  String leader() {
    return leader;
  }
}
