@0xe95b7c2a41d08f36;

# What storage keeps beside payloads. None of it leaves the service in this form.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("worldkeep::records");

struct Universe {
  # Rewritten by every commit, so its envelope has the current revision.

  epoch @0 :UInt64;
  lastOwnerId @1 :UInt32;
  trimmedTo @2 :UInt64;
  # The journal has the revisions after this one, and history this one too.
  historyBytes @3 :UInt64;
  pinnedBytes @4 :UInt64;
  trimmedUnixMicros @5 :Int64;
  maxHistorySeconds @6 :Int64;
  maxHistoryBytes @7 :UInt64;
  id @8 :UInt64;
  # Stays through a restore. 0: it is the epoch.
  repositories @9 :List(UInt64);
  # A hash of each path that it was backed up to.
  restoring @10 :Bool;
  elapsedSeconds @11 :Int64;
  # The time by which history ages. It follows the clock, but not its jumps.
  seenUnixSeconds @12 :Int64;
  # What the clock said then.
  startUnixSeconds @13 :Int64;
  # And when no time had elapsed.
}

struct Owner {
  # A world or a group. Its id, which is its key, is never reused.

  name @0 :Text;
  isGroup @1 :Bool;
  incomplete @2 :Bool;
  deleted @3 :UInt64;
  # The revision that deleted it, or 0. The entry stays for as long as anything can read the world.

  originWorld @4 :UInt64;
  originSave @5 :UInt64;
  originGroup @6 :Text;
  created @7 :UInt64;
  since @8 :UInt64;
  # The revision since which it has had its name.
  floor @9 :UInt64;
  # Its history before this revision is forgotten.
  floorSwept @10 :UInt64;
  # How far that has been carried out.
  toSweep @11 :Data;
  # The next key of a deleted world to enter in the ledger. Unset once all are.
  bases @12 :List(Layer);
  # Of a fork: its parent, and then that one's bases.
  forkedFrom @13 :Text;
  temporary @14 :Bool;
  lease @15 :UInt64;
  endsUnixMicros @16 :Int64;

  originName @17 :Text;
  namesSince @18 :UInt64;
  # Of a group: the revision from which the index of names has its players. 0: it does not yet.
  occupied @19 :Bool;
  # Of a group: nothing has been removed from it since it was seen to have something.
  originGame @20 :Text;

  struct Layer {
    ownerId @0 :UInt32;
    revision @1 :UInt64;
  }
}

struct Head {
  # Rewritten by every change to an object.

  records @0 :List(Entry);
  # A listed record that is missing, or of another revision, is data loss.

  layout @1 :Data;
  # A column's layout record.

  name @2 :Text;
  # A resource's name; its key has only a hash of it.

  edited @3 :Bool;
  # Whether the object changed after it was imported or first written.

  deleted @4 :Bool;
  # The head of a deleted object stays so that no import brings it back, or no parent shows through.

  importSave @5 :UInt64;
  importContent @6 :UInt64;

  layoutAge @7 :UInt64;
  # As an entry's. Removing a record counts as writing the layout, so that no change lacks a record.

  readability @8 :UInt8;
  # Of a column. 1: all of it can be read. 2: some cannot. 0: format 1 stored it, and did not look.

  deliveryAge @9 :UInt64;
  # The head's revision less that of the last change that was not a delivery.

  struct Entry {
    kind @0 :UInt8;
    part @1 :UInt16;
    section @2 :Int32;
    age @3 :UInt64;
    # The head's revision less the record's.
  }
}

struct JournalEntry {
  # One commit. Its key is its revision.

  unixMicros @0 :Int64;
  author @1 :Text;
  changes @2 :List(Change);
  ownerIds @3 :List(UInt32);
  # The worlds and groups that it created, renamed, marked or deleted.
  requestId @4 :Data;
  event @5 :Text;
  # For a person: what was done to those, or which job the commit is of.
  elapsedSeconds @6 :Int64;
  # As the universe's. 0: format 1 wrote it.

  struct Change {
    objectKey @0 :Data;
    recordKeys @1 :Data;
    # The key suffix of each record that was written or removed, end to end.
    effect @2 :UInt8;
    # 1: added, 2: changed, 3: removed.
    name @3 :Text;
    # A resource's.
  }
}

struct Lease {
  # Its key is its id.

  holder @0 :Text;
  millis @1 :UInt32;
  lastSequence @2 :UInt64;
  lastRequest @3 :Data;
  lastRevision @4 :UInt64;
  # What that request was answered with.
  takesDeliveries @5 :Bool;
  token @6 :Text;
  # The name of the one that opened it. Empty: only admins may use it. Null: anybody may.
}

struct Claim {
  # Its key has the lease, and its envelope the revision at which it began.

  kind @0 :UInt8;
  owner @1 :Text;
  x @2 :Int32;
  z @3 :Int32;
  player @4 :Data;
  lost @5 :Bool;
  # It was taken away, and its lease has not acknowledged that.
  name @6 :Text;
  # A resource's.
}

struct Token {
  # Its key is the SHA-256 of its secret.

  name @0 :Text;
  role @1 :UInt8;
  createdUnixSeconds @2 :Int64;
  worlds @3 :List(Text);
  groups @4 :List(Text);
  # With any of these two, it reaches nothing else.
}

struct Pin {
  # A revision that stays readable. Its key is its id, and its envelope has that revision.
  name @0 :Text;
  # Of a snapshot. A job's pin has none.
  author @1 :Text;
  unixMicros @2 :Int64;
  blindOwnerIds @3 :List(UInt32);
  # The worlds whose history there had been forgotten before the pin was made, or that it is not of.
  ofRestorePoint @4 :Bool;
  narrow @5 :Bool;
  # It was made for some worlds only.
}

struct Outcomes {
  # How the last imports and backups have gone, newest first.

  outcomes @0 :List(Outcome);

  struct Outcome {
    task @0 :UInt8;
    # 1: import, 2: backup.
    place @1 :Text;
    failure @2 :Text;
    leftOut @3 :Text;
    unixMicros @4 :Int64;
    succeededUnixMicros @5 :Int64;
  }
}
