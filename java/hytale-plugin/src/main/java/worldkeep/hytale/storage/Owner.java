package worldkeep.hytale.storage;

import java.util.Optional;
import worldkeep.client.Lease;
import worldkeep.v1.Address;

/** A world or the players, as the committer sees them. */
interface Owner {
  boolean owns(Address address);

  /** Claims under this lease what has to be claimed before it is written again. */
  default void reclaim(Lease lease) {}

  /** Tells why the object may no longer be written, if so. */
  Optional<String> lostBecause(Address address);

  /** Another writer has taken or changed the object. */
  void lose(Address address, String why);

  /** The service will never take this save, which has been set aside. */
  void refused(Save save, String why);
}
