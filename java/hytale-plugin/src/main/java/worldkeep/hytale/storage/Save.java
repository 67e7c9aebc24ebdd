package worldkeep.hytale.storage;

import worldkeep.client.Contents;
import worldkeep.v1.Address;
import worldkeep.v1.Content;
import worldkeep.v1.Write;

/**
 * One state of a column or a player that the game has saved.
 *
 * @param number rises with each save of this run
 */
record Save(Address address, Content content, Base base, long number) {
  /** The content of an object that is removed, or absent. */
  static final Content REMOVAL = Content.getDefaultInstance();

  /** Gives null for {@link #REMOVAL}. */
  static byte[] bsonOf(Content content) {
    return content.equals(REMOVAL) ? null : Contents.bson(content);
  }

  boolean removes() {
    return content.equals(REMOVAL);
  }

  Save on(Base other) {
    return new Save(address, content, other, number);
  }

  Write toWrite(long epoch) {
    // A player's last save may come after the claim has ended. The revision guards it then.
    var write = Write.newBuilder().setAddress(address).setUnclaimed(address.hasPlayer());
    if (base.revision() != 0) {
      write.getReadBuilder().setEpoch(epoch).setNumber(base.revision());
    }
    if (removes()) {
      return write.setRemove(Write.Remove.getDefaultInstance()).build();
    }
    return write.setPut(content).build();
  }
}
