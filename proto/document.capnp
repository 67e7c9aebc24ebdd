@0xc3a1d5e07b9f4261;

using Cxx = import "/capnp/c++.capnp";
$Cxx.namespace("worldkeep::records");

struct Payload {
  # One Document, as stored, sent and backed up. It is written in Cap'n Proto's packed encoding.
  #
  # The tree is laid out flat, in pre-order, starting with the root document. A reader walks `types`
  # and takes what each value needs from the front of the other lists. A value inside a document
  # first takes its key: a length from `sizes`, and that many bytes of `text`.

  format @0 :UInt16;
  # 1. A reader refuses a higher number.

  types @1 :List(Type);
  sizes @2 :List(UInt32);
  text @3 :Blob;
  integers @4 :List(Int64);
  doubles @5 :List(UInt64);
  # IEEE 754 bits, so that every NaN keeps its own.

  blobs @6 :List(Blob);

  enum Type {
    nothing @0;
    no @1;
    yes @2;
    int32 @3;     # one of `integers`
    int64 @4;     # one of `integers`
    double @5;    # one of `doubles`
    string @6;    # a length from `sizes`, and that many bytes of `text`
    bytes @7;     # one of `blobs`
    uuid @8;      # two of `integers`: the high half, then the low
    array @9;     # a count from `sizes`; the elements follow
    document @10; # a count from `sizes`; the fields follow
    foreign @11;  # a BSON type from `integers`, and one of `blobs`
  }
}

struct Blob {
  packing @0 :UInt16;
  # 0: `data` is the content. docs/formats.md lists the others.

  size @1 :UInt32;
  # Of the content, once unpacked.

  data @2 :Data;
}
