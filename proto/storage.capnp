@0xe95b7c2a41d08f36;

# What storage keeps beside payloads. None of it leaves the service in this form.

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("worldkeep::records");

struct Universe {
  # Rewritten by every commit, so its envelope has the current revision.

  epoch @0 :UInt64;
  lastOwnerId @1 :UInt32;
  trimmedTo @2 :UInt64;
  # The journal has the revisions after this one.

  journalBytes @3 :UInt64;
}

struct Owner {
  # A world or a group. Its id, which is its key, is never reused.

  name @0 :Text;
  isGroup @1 :Bool;
  incomplete @2 :Bool;
  deleted @3 :Bool;
  # The world is gone, and its records are still being removed.

  originWorld @4 :UInt64;
  originSave @5 :UInt64;
  originGroup @6 :Text;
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
  # An imported object that was then deleted. The head stays so that no import brings it back.

  importSave @5 :UInt64;
  importContent @6 :UInt64;

  layoutAge @7 :UInt64;
  # As an entry's. Removing a record counts as writing the layout, so that no change lacks a record.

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
  # The worlds and groups that it created, marked or deleted.

  requestId @4 :Data;

  struct Change {
    objectKey @0 :Data;
    recordKeys @1 :Data;
    # The key suffix of each record that was written or removed, end to end.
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
}

struct Token {
  # Its key is the SHA-256 of its secret.

  name @0 :Text;
  role @1 :UInt8;
  createdUnixSeconds @2 :Int64;
}
