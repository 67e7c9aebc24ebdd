// A column as Hytale's BSON, to and from the document that the model's codecs read and write.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep::hytale {

struct ConvertedColumn {
  Document document;
  // Payloads that stay as they came: of an unknown version, or such that the model would not give
  // the same bytes back.
  int kept_payloads = 0;
};

// ColumnToBson gives back the same bytes for whatever this accepts.
absl::StatusOr<ConvertedColumn> ColumnFromBson(std::string_view bson);

// Fills in missing sections with air. Fails with FAILED_PRECONDITION, naming it, on what Hytale's
// format cannot hold.
absl::StatusOr<std::string> ColumnToBson(Document column);

}  // namespace worldkeep::hytale
