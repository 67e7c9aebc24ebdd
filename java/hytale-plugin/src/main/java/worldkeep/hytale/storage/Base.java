package worldkeep.hytale.storage;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import worldkeep.client.Loaded;
import worldkeep.v1.Content;
import worldkeep.v1.LoadedObject;

/**
 * The stored state of an object from which the game's copy stems. A save replaces only that.
 *
 * @param revision 0 if the object was absent
 * @param unread the game never loaded it, so it may replace anything up to that revision
 */
record Base(long revision, boolean unread) {
  static final Base ABSENT = new Base(0, false);
  static final Base ANY = new Base(Long.MAX_VALUE, true);

  static Base of(Loaded stored) {
    return new Base(stored.object().getRevision().getNumber(), false);
  }

  /** Tells whether an object that is now at that revision, or absent at 0, is unchanged. */
  boolean holdsAt(long stored) {
    return stored <= revision && (unread || (stored == 0) == (revision == 0));
  }

  /**
   * Gives the base on which to write, unless another writer has changed the object.
   *
   * @param ours what we have sent without learning whether it was applied
   */
  Optional<Base> renew(Loaded stored, List<Content> ours) {
    LoadedObject object = stored.object();
    if (object.hasDamaged() && !object.hasRevision()) {
      return Optional.empty();
    }
    if (object.hasRevision() && holdsAt(object.getRevision().getNumber())) {
      return Optional.of(of(stored));
    }
    if (object.hasDamaged()) {
      return Optional.empty();
    }
    byte[] now = Save.bsonOf(stored.content().orElse(Save.REMOVAL));
    boolean unchanged = now == null && holdsAt(0);
    return unchanged || ours.stream().anyMatch(sent -> Arrays.equals(Save.bsonOf(sent), now))
        ? Optional.of(of(stored))
        : Optional.empty();
  }
}
