// A column as Hytale's BSON, in the layout of any version of the game, to and from the document
// that the model's codecs read and write, which has one shape. This is the only place that knows
// the layouts. What is of an unknown form stays as it came; chunks/unread.h finds it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "records/stored_object.h"
#include "worldkeep/chunks/streams.h"

namespace worldkeep::hytale {

// ColumnToBson gives back the same bytes for whatever this accepts.
absl::StatusOr<Document> ColumnFromBson(std::string_view bson);

// In the layout that it came in, or that of 0.5. Fills in missing sections with air. Fails with
// FAILED_PRECONDITION, naming it, on what Hytale's format cannot hold.
absl::StatusOr<std::string> ColumnToBson(Document column);

// Some parts of a column, as the model has them.
struct ColumnPieces {
  std::set<std::string> components;
  std::set<int32_t> sections;
  std::set<int32_t> block_entities;  // by section
};

// The same, with only the components that hold those pieces, or all, and with a null for each
// section that holds none or lies outside `heights`.
absl::StatusOr<std::string> PiecesToBson(Document column, const std::optional<ColumnPieces>& pieces,
                                         Heights heights);

// The column with these sections, which are in Hytale's form, in the place of its own. From 0.6 on
// that includes their entities and block entities, and then it sets `with_holders`.
absl::StatusOr<Document> WithSections(Document column, const std::map<int32_t, Document>& sections,
                                      bool& with_holders);

// Whether the column came in another layout than that of 0.5.
bool HasLayoutNote(const Document& column);
absl::Status CheckLayoutNote(const Document& column);

// Converts what a column still has in Hytale's form and this release can read. Returns whether
// there was any.
bool ConvertKeptParts(Document& column);

// The same for the records of a column that may be of format 1, which kept the layouts of 0.6 and
// 0.7 as they came. It sets `readability` and `converted`. Records that do not unpack stay as they
// are, for their reader to report.
void ConvertStored(StoredObject& column);

}  // namespace worldkeep::hytale
