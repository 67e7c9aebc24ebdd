// A column's document to and from the PLAIN encoding.
#pragma once

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"
#include "worldkeep/proto/plain.pb.h"

namespace worldkeep {

absl::Status ColumnToPlain(Document column, v1::Column& out);

// Changes what `edit` names and nothing else. What is sent back as it was loaded stays byte for
// byte, so it is not stored again.
absl::StatusOr<Document> EditColumn(Document column, const v1::Column& edit);

}  // namespace worldkeep
