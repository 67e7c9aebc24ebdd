// What storage and backups ask of the games whose columns they hold. They name no game themselves:
// each answer here covers all of them. Threads may share these.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "absl/functional/function_ref.h"
#include "games/traits/traits.h"
#include "records/stored_object.h"

namespace worldkeep::games {

// Fails if what a column notes of its game's layout could not be used to export it.
absl::Status CheckLayout(const Document& column);

// Converts what a column still has in its game's own form and this release can read. Returns
// whether there was any.
bool ConvertKeptParts(Document& column);

// The same for the records of a column that may be of format 1. It sets `readability` and
// `converted`. Records that do not unpack stay as they are, for their reader to report.
void ConvertStored(StoredObject& column);

// The sections that a save cannot hold, and in which the column has more than air.
std::set<int32_t> SectionsBeyondSave(const Traits& game, Document& column);

// Whether the game takes a stored column as right in every detail, so that an edit has to make it
// so. Hytale computes anew what an edit drops.
bool SettlesEdits(const Traits& game);

// For such a game: completes what an edit has made of a column, and fails on what the game cannot
// hold. `stored` gives the world's columns before the edit, and an empty document for an absent
// one. With `replaced`, the column is one that the game has written, and is put in together with
// the others of that area.
absl::Status SettleEdit(const Traits& game, ColumnPos position,
                        absl::FunctionRef<Document(ColumnPos)> stored,
                        const std::optional<Area>& replaced, Document& column);

// What such a game knows of a cell, by its own names. Empty for any other game.
absl::StatusOr<Document> DescribeCell(const Traits& game, const Holder<ChunkStore>& column,
                                      BlockPos position);

}  // namespace worldkeep::games
