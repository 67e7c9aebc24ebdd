// Stored objects to and from the three encodings of the API.
#pragma once

#include "worldkeep/chunks/internal/record_store.h"
#include "worldkeep/proto/worldkeep.pb.h"

namespace worldkeep {

// An object that the encoding cannot hold becomes a failure of that object alone.
void EncodeObject(StoredObject object, v1::Encoding encoding, v1::Object& out);

// A PLAIN write changes what is stored, so that is read from `store`.
absl::StatusOr<Write> DecodeWrite(const v1::Write& in, RecordStore& store);

}  // namespace worldkeep
