package worldkeep.hytale.storage;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import worldkeep.v1.Address;
import worldkeep.v1.Content;

/**
 * What the stores of one run share.
 *
 * @param recent columns as they were last loaded or saved, which nobody else can change while their
 *     world is claimed
 */
record Parts(
    Game game,
    Workers workers,
    Service service,
    SaveQueue queue,
    Spooler spooler,
    Cache<Address, Content> recent) {

  /** Queues a save. One that comes after the plugin has stopped goes straight to the spool. */
  void put(Address address, Content content, Base unread) {
    queue.put(address, content, unread);
    if (workers.hasEnded()) {
      workers.start(spooler::spoolAll).join();
    }
  }

  static Cache<Address, Content> newCache(long bytes) {
    return CacheBuilder.newBuilder()
        .maximumWeight(bytes)
        .weigher((Address address, Content content) -> content.getSerializedSize() + 300)
        .build();
  }
}
