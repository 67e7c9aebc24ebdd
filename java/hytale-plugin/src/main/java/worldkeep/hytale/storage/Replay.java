package worldkeep.hytale.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import worldkeep.client.Addresses;
import worldkeep.client.Loaded;
import worldkeep.v1.Address;

/** Queues what an earlier run has left in the spool, unless its object has changed since. */
final class Replay {
  private final Service service;
  private final Spool spool;
  private final SaveQueue queue;

  Replay(Service service, Spool spool, SaveQueue queue) {
    this.service = service;
    this.spool = spool;
    this.queue = queue;
  }

  /** Returns how many saves it has queued. The worlds must be claimed. */
  int run(List<Owner> owners) throws IOException {
    int queued = 0;
    for (Path file : newestOfEach()) {
      Spool.Spooled spooled = Spool.read(file);
      Save save = spool.isForced(file) ? spooled.save().on(Base.ANY) : spooled.save();
      String what = Addresses.describe(save.address());
      if (owners.stream().noneMatch(owner -> owner.owns(save.address()))) {
        spool.setAside(file, what, "the settings no longer name its world or group");
      } else if (spooled.epoch() != service.epoch && !spool.isForced(file)) {
        spool.setAside(file, what, "it is of another universe, or of this one before a restore");
      } else {
        Loaded stored = Service.await(service.load(save.address()));
        Optional<Base> base = save.base().renew(stored, spooled.ours());
        if (base.isPresent()) {
          queue.restore(save.on(base.get()), file);
          queued++;
        } else {
          spool.setAside(file, what, "the object has changed in worldkeep since");
        }
      }
    }
    return queued;
  }

  private Collection<Path> newestOfEach() throws IOException {
    Map<Address, Path> newest = new LinkedHashMap<>();
    for (Path file : spool.files()) {
      Address address;
      try {
        address = Spool.read(file).save().address();
      } catch (IOException e) {
        spool.setAside(file, "an unknown object", Workers.explain(e));
        continue;
      }
      Path older = newest.put(address, file);
      if (older != null && spool.isForced(file)) {
        spool.setAside(older, Addresses.describe(address), "another is applied in its place");
      } else if (older != null) {
        spool.sync(file);
        Files.delete(older);
      }
    }
    return newest.values();
  }
}
