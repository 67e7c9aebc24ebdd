// Stored objects in the encodings of the API. One that the encoding cannot hold becomes a failure
// of that object alone.
#pragma once

#include "service/encodings/form.h"
#include "storage/load_cursor.h"
#include "worldkeep/proto/live.pb.h"

namespace worldkeep {

// Takes about a message's worth.
void EncodeObjects(LoadCursor& cursor, const Form& form, v1::LoadResponse& out);

// For an encoding other than PACKED, the kept records have their payloads.
void EncodeUpdate(ColumnUpdate update, v1::Encoding encoding, v1::WatchViewsResponse::Update& out);

}  // namespace worldkeep
