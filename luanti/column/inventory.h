// A node's inventory, as Luanti's lines of text and as a document. Its stacks have the keys of all
// of worldkeep's, so that searches and rollbacks count them.
#pragma once

#include "luanti/column/text.h"
#include "util/byte_io.h"

namespace worldkeep::luanti {

// NAME [COUNT [WEAR [METADATA]]]. A line of another shape is all name.
Document ReadStack(std::string_view line);

absl::StatusOr<Document> ReadInventory(ByteReader& in);
void WriteInventory(const Fields& inventory, std::string& out);

}  // namespace worldkeep::luanti
