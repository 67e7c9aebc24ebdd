package worldkeep.client;

import io.grpc.Status;
import java.util.Optional;
import worldkeep.v1.Content;
import worldkeep.v1.LoadedObject;
import worldkeep.v1.Refusal;
import worldkeep.v1.Revision;
import worldkeep.v1.Write;

/** The answer for one address. It never changes. */
public final class Loaded {
  private final LoadedObject object;
  private final Revision asOf;
  private final boolean ofClaim;

  Loaded(LoadedObject object, Revision asOf, boolean ofClaim) {
    this.object = object;
    this.asOf = asOf;
    this.ofClaim = ofClaim;
  }

  /** Returns the answer as it came. */
  public LoadedObject object() {
    return object;
  }

  /** Returns the revision of the universe at which it was read. */
  public Revision asOf() {
    return asOf;
  }

  /**
   * Returns the object's content. Nothing means that it is known to be absent, and only then may a
   * game generate it.
   *
   * @throws WorldkeepException if it is damaged, is another lease's, or is not known to be either
   *     there or absent
   */
  public Optional<Content> content() {
    return switch (object.getOutcomeCase()) {
      case CONTENT -> Optional.of(object.getContent());
      case ABSENT -> Optional.empty();
      case DAMAGED -> throw failure(object.getDamaged(), Refusal.Reason.REASON_UNSPECIFIED);
      case FAILED -> throw failure(object.getFailed(), Refusal.Reason.REASON_UNSPECIFIED);
      case CLAIMED -> throw failure(object.getClaimed(), Refusal.Reason.REASON_CLAIMED);
      default -> throw new WorldkeepException(
          Status.Code.UNIMPLEMENTED,
          Addresses.describe(object.getAddress())
              + ": nothing was loaded, or the answer has no known outcome");
    };
  }

  /**
   * Begins a write of the object, which is refused if another has changed it since. After a load
   * that is good for one commit, and after a claim for as long as the claim lasts.
   */
  public Write.Builder write() {
    return Write.newBuilder()
        .setAddress(object.getAddress())
        .setRead(ofClaim ? asOf : object.getRevision());
  }

  private WorldkeepException failure(LoadedObject.Failure failure, Refusal.Reason reason) {
    return new WorldkeepException(
        Status.fromCodeValue(failure.getCode()).getCode(),
        failure.getMessage(),
        Refusal.newBuilder().setAddress(object.getAddress()).setReason(reason).build(),
        "");
  }
}
