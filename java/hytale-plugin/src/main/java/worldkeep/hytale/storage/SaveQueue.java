package worldkeep.hytale.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import worldkeep.v1.Address;
import worldkeep.v1.Content;

/**
 * The newest save of each object that the service does not have yet, and the base of each object
 * that the game has loaded. A save that has to wait moves from memory to the spool. Threads may
 * share it, but only one takes saves. No file is touched under its lock.
 */
final class SaveQueue {
  private static final int BATCH_COLUMNS = 32;
  private static final int BATCH_PLAYERS = 256;
  // A save waits for the spool beyond this, which only a disk slower than the game brings about.
  private static final long MEMORY_BYTES = 64 << 20;

  private record SpoolFile(Path path, long number) {}

  private static final class Entry {
    final Address address;
    final Deque<SpoolFile> files = new ArrayDeque<>();
    Base base;
    long number; // of its newest save
    long dealtWith; // the number up to which none of its saves is waiting
    boolean removes;
    Content content; // null if it is only in the last file
    Content unanswered; // null unless a save of it has been taken
    long unspooledSince;
    boolean awaitsSync;

    Entry(Address address, Base base, long dealtWith) {
      this.address = address;
      this.base = base;
      this.dealtWith = dealtWith;
    }
  }

  private final Spool spool;
  private final Map<Address, Entry> entries = new LinkedHashMap<>();
  private final Set<Address> players = new LinkedHashSet<>();
  private final Set<Entry> unspooled = new LinkedHashSet<>();
  private final Map<Address, Base> bases = new HashMap<>();
  private final Object spooling = new Object();
  private long saves;
  private long memoryBytes;
  private long lastProgress;
  private boolean spoolFails;

  SaveQueue(Spool spool) {
    this.spool = spool;
  }

  /** Queues a save. {@code unread} is its base if the object has none. */
  synchronized void put(Address address, Content content, Base unread) {
    waitWhile(() -> memoryBytes > MEMORY_BYTES && !spoolFails, Duration.ofSeconds(10));
    Entry entry = renew(address, bases.getOrDefault(address, unread), content);
    hold(entry, content);
    if (unspooled.add(entry)) {
      entry.unspooledSince = System.nanoTime();
    }
  }

  /** Queues what an earlier run has left in that file. */
  synchronized void restore(Save save, Path file) {
    Entry entry = renew(save.address(), save.base(), save.content());
    entry.files.add(new SpoolFile(file, entry.number));
    bases.put(save.address(), save.base());
  }

  synchronized boolean has(Address address) {
    return entries.containsKey(address);
  }

  synchronized boolean isNewest(Save save) {
    return has(save.address()) && entries.get(save.address()).number == save.number();
  }

  /** Gives the object's newest save, if that is queued. */
  Optional<Save> find(Address address) throws IOException {
    return read(address, false);
  }

  /** Tells for each queued object of those whether it exists after its save. */
  synchronized Map<Address, Boolean> existence(Predicate<Address> wanted) {
    return entries.values().stream()
        .filter(entry -> wanted.test(entry.address))
        .collect(Collectors.toMap(entry -> entry.address, entry -> !entry.removes));
  }

  synchronized Optional<Base> baseOf(Address address) {
    return Optional.ofNullable(bases.get(address));
  }

  /** Gives the bases of those objects, but for any whose commit is unanswered. */
  synchronized Map<Address, Base> settledBases(Predicate<Address> wanted) {
    return bases.entrySet().stream()
        .filter(each -> wanted.test(each.getKey()))
        .filter(each -> !has(each.getKey()) || entries.get(each.getKey()).unanswered == null)
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /**
   * Notes a load, and tells whether that is now the object's base. An earlier one stays, since the
   * game may still have its earlier copy.
   */
  synchronized boolean addBase(Address address, Base base) {
    return bases.computeIfAbsent(address, none -> base).equals(base);
  }

  /** Notes that the game has no more copies of those objects. */
  synchronized void forgetBases(Predicate<Address> wanted) {
    bases.keySet().removeIf(wanted);
  }

  synchronized void replaceBase(Address address, Base base) {
    bases.put(address, base);
    if (has(address)) {
      entries.get(address).base = base;
    }
  }

  /** Gives the oldest saves of columns and of players. Call {@link #finish} for each. */
  List<Save> take(Duration wait) throws IOException {
    List<Address> due;
    synchronized (this) {
      waitWhile(entries::isEmpty, wait);
      Stream<Address> columns = entries.keySet().stream().filter(Address::hasColumn);
      due = Stream.concat(columns.limit(BATCH_COLUMNS), players.stream().limit(BATCH_PLAYERS))
          .toList();
    }
    List<Save> batch = new ArrayList<>();
    for (Address address : due) {
      read(address, true).ifPresent(batch::add);
    }
    return batch;
  }

  /** Ends a save that was taken. It is stored as {@code stored}, or else has been set aside. */
  void finish(Save save, Optional<Base> stored) throws IOException {
    Entry entry;
    synchronized (this) {
      entry = entries.get(save.address());
      stored.ifPresent(base -> replaceBase(save.address(), base));
      entry.unanswered = null;
      entry.dealtWith = save.number();
      entries.remove(save.address());
      if (entry.number == save.number()) {
        players.remove(save.address());
        unspooled.remove(entry);
        hold(entry, null);
      } else {
        entries.put(save.address(), entry);
      }
      lastProgress = System.nanoTime();
      notifyAll();
    }
    deleteFiles(entry, save.number());
  }

  /** Writes to the spool what has waited so long, and has {@code syncing} make it durable. */
  void spool(Duration age, Consumer<Task> syncing) throws IOException {
    long due = System.nanoTime() - age.toNanos();
    synchronized (spooling) {
      for (Entry entry = oldest(due); entry != null; entry = oldest(due)) {
        write(entry, syncing);
      }
    }
  }

  /**
   * Waits for what is queued of those objects now, and tells whether it has been dealt with. It
   * gives up after {@code limit}, or once nothing has been stored for that long.
   */
  synchronized boolean await(Predicate<Address> wanted, Duration limit) {
    long last = saves;
    BooleanSupplier waiting =
        () -> entries.values().stream()
            .anyMatch(entry -> entry.dealtWith < last && wanted.test(entry.address));
    waitWhile(() -> waiting.getAsBoolean() && stuckFor().compareTo(limit) < 0, limit);
    return !waiting.getAsBoolean();
  }

  synchronized Duration stuckFor() {
    return Duration.ofNanos(entries.isEmpty() ? 0 : System.nanoTime() - lastProgress);
  }

  synchronized String describe() {
    int spooled = entries.size() - unspooled.size();
    return saves + " saves, of which " + entries.size() + " wait, " + spooled + " in the spool";
  }

  private Entry renew(Address address, Base base, Content content) {
    if (entries.isEmpty()) {
      lastProgress = System.nanoTime();
      notifyAll();
    }
    Entry entry = entries.computeIfAbsent(address, none -> new Entry(address, base, saves));
    if (address.hasPlayer()) {
      players.add(address);
    }
    entry.number = ++saves;
    entry.removes = content.equals(Save.REMOVAL);
    return entry;
  }

  private void hold(Entry entry, Content content) {
    memoryBytes -= entry.content == null ? 0 : entry.content.getSerializedSize();
    memoryBytes += content == null ? 0 : content.getSerializedSize();
    entry.content = content;
  }

  private Optional<Save> read(Address address, boolean takes) throws IOException {
    SpoolFile file = null;
    Content spooled = null;
    IOException failure = null;
    while (true) {
      synchronized (this) {
        Entry entry = entries.get(address);
        if (entry == null) {
          return Optional.empty();
        }
        boolean current = file != null && file.number == entry.number;
        if (current && failure != null) {
          throw failure;
        }
        Content content = current ? spooled : entry.content;
        if (content != null) {
          entry.unanswered = takes ? content : entry.unanswered;
          return Optional.of(new Save(address, content, entry.base, entry.number));
        }
        file = entry.files.getLast();
      }
      try {
        spooled = Spool.read(file.path).save().content();
        failure = null;
      } catch (IOException e) {
        failure = e; // which counts unless the file has been replaced or committed meanwhile
      }
    }
  }

  private synchronized Entry oldest(long due) {
    Entry first = unspooled.isEmpty() ? null : unspooled.iterator().next();
    return first != null && first.unspooledSince - due <= 0 ? first : null;
  }

  private void write(Entry entry, Consumer<Task> syncing) throws IOException {
    Save save;
    Optional<Content> unanswered;
    synchronized (this) {
      if (!unspooled.remove(entry)) {
        return;
      }
      save = new Save(entry.address, entry.content, entry.base, entry.number);
      unanswered = Optional.ofNullable(entry.unanswered).filter(sent -> sent != entry.content);
    }
    Path path = null;
    long dealtWith;
    try {
      path = spool.write(save, unanswered);
    } finally {
      dealtWith = noteWritten(entry, save.number(), path);
    }
    deleteFiles(entry, dealtWith);
    synchronized (this) {
      if (entry.awaitsSync) {
        return;
      }
      entry.awaitsSync = true;
    }
    syncing.accept(() -> sync(entry));
  }

  // An older file stays until a newer one would outlast a loss of power.
  private void sync(Entry entry) throws IOException {
    SpoolFile newest;
    synchronized (this) {
      entry.awaitsSync = false;
      newest = entry.files.peekLast();
    }
    if (newest != null) {
      spool.sync(newest.path);
      deleteFiles(entry, newest.number - 1);
    }
  }

  // `path` is null if the write has failed.
  private synchronized long noteWritten(Entry entry, long number, Path path) {
    spoolFails = path == null;
    if (path != null) {
      entry.files.add(new SpoolFile(path, number));
      hold(entry, entry.number == number ? null : entry.content);
    } else if (entry.content != null) {
      unspooled.add(entry);
    }
    notifyAll();
    return entry.dealtWith;
  }

  private void deleteFiles(Entry entry, long upTo) throws IOException {
    List<Path> old = new ArrayList<>();
    synchronized (this) {
      while (!entry.files.isEmpty() && entry.files.getFirst().number <= upTo) {
        old.add(entry.files.removeFirst().path);
      }
    }
    for (Path file : old) {
      Files.deleteIfExists(file);
    }
  }

  // The game interrupts a world's thread all through its stop.
  private void waitWhile(BooleanSupplier condition, Duration limit) {
    long end = System.nanoTime() + limit.toNanos();
    boolean interrupted = false;
    while (condition.getAsBoolean() && System.nanoTime() - end < 0) {
      try {
        wait(100);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
