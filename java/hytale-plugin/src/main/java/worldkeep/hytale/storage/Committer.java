package worldkeep.hytale.storage;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import worldkeep.client.Addresses;
import worldkeep.client.Lease;
import worldkeep.client.Loaded;
import worldkeep.client.WorldkeepException;
import worldkeep.v1.Address;
import worldkeep.v1.Refusal;
import worldkeep.v1.Revision;
import worldkeep.v1.Write;

/**
 * Commits the queue, a batch at a time. A batch stays the same until each of its saves is stored or
 * set aside, so at most one state of an object is ever in doubt. For one thread.
 */
final class Committer {
  // So many in a row are no lease that has just ended, but a fault that waiting does not cure.
  private static final int MOST_REFUSALS = 5;

  private final Service service;
  private final SaveQueue queue;
  private final Spool spool;
  private final List<Owner> owners;
  private final Map<Address, Save> batch = new LinkedHashMap<>();
  private boolean singly;
  private int refusals;
  private volatile String trouble;

  Committer(Service service, SaveQueue queue, Spool spool, List<Owner> owners) {
    this.service = service;
    this.queue = queue;
    this.spool = spool;
    this.owners = owners;
  }

  /** Tells why the last step has failed, if it has. */
  Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** Waits a little for saves, and makes one commit. It fails only if play has to stop. */
  void step() throws IOException {
    if (batch.isEmpty()) {
      queue.take(Duration.ofMillis(100)).forEach(save -> batch.put(save.address(), save));
      singly = false;
    }
    try {
      Lease lease = service.lease();
      owners.forEach(owner -> owner.reclaim(lease));
      for (Save save : List.copyOf(batch.values())) {
        prepare(save);
      }
      if (!batch.isEmpty()) {
        commit(lease, batch.values().stream().limit(singly ? 1 : batch.size()).toList());
      }
      trouble = null;
      refusals = 0;
    } catch (WorldkeepException e) {
      trouble = e.getMessage();
      if (!e.isTransient() && ++refusals >= MOST_REFUSALS) {
        throw e;
      }
      Uninterruptibles.sleepUninterruptibly(250, TimeUnit.MILLISECONDS);
    }
  }

  private Owner ownerOf(Save save) {
    return owners.stream().filter(owner -> owner.owns(save.address())).findAny().orElseThrow();
  }

  private void prepare(Save save) throws IOException {
    if (save.base().unread() && ownerOf(save).lostBecause(save.address()).isEmpty()) {
      rebase(save, Addresses.describe(save.address()) + " was changed by another writer");
    }
    Optional<String> lost = ownerOf(save).lostBecause(save.address());
    if (lost.isPresent()) {
      setAside(save, lost.get());
    }
  }

  private void commit(Lease lease, List<Save> saves) throws IOException {
    List<Write> writes = saves.stream().map(save -> save.toWrite(service.epoch)).toList();
    Revision revision;
    try {
      revision = Service.await(lease.commit(writes, List.of()));
    } catch (WorldkeepException e) {
      onRefusal(saves, e);
      return;
    }
    var stored = new Base(revision.getNumber(), false);
    for (Save save : saves) {
      batch.remove(save.address());
      queue.finish(save, Optional.of(save.removes() ? Base.ABSENT : stored));
    }
  }

  private void onRefusal(List<Save> saves, WorldkeepException refusal) throws IOException {
    Refusal.Reason reason = refusal.refusal().getReason();
    boolean invalid = refusal.code() == Status.Code.INVALID_ARGUMENT;
    Save blamed = batch.get(refusal.refusal().getAddress());
    if (blamed == null && invalid && saves.size() == 1) {
      blamed = saves.get(0);
    }
    if (blamed == null) {
      singly |= invalid;
      if (!invalid && reason != Refusal.Reason.REASON_LEASE_ENDED) {
        throw refusal;
      }
    } else if (reason == Refusal.Reason.REASON_CHANGED) {
      rebase(blamed, refusal.getMessage());
    } else if (refusal.code() == Status.Code.ABORTED) {
      ownerOf(blamed).lose(blamed.address(), refusal.getMessage());
    } else if (invalid || refusal.code() == Status.Code.DATA_LOSS) {
      ownerOf(blamed).refused(blamed, refusal.getMessage());
      setAside(blamed, refusal.getMessage());
    } else {
      throw refusal;
    }
  }

  // The change may be this very save, if its commit was applied and the answer lost.
  private void rebase(Save save, String otherwise) {
    Loaded stored = Service.await(service.load(save.address()));
    Optional<Base> base = save.base().renew(stored, List.of(save.content()));
    if (base.isEmpty() || base.get().equals(save.base())) {
      ownerOf(save).lose(save.address(), otherwise);
    } else {
      queue.replaceBase(save.address(), base.get());
      batch.put(save.address(), save.on(base.get()));
    }
  }

  private void setAside(Save save, String why) throws IOException {
    spool.setAside(save, why);
    batch.remove(save.address());
    queue.finish(save, Optional.empty());
  }
}
