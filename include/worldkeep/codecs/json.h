// The JSON form of a Document.
//
// Bytes and UUIDs are {"$binary": BASE64, "$type": "00" or "04"}. A double always has a fraction or
// an exponent; NaN and Infinity are bare words.
// The writer is not a library's, because it has to print numbers as Java does.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

enum class JsonDialect {
  // Keeps every type. A small int64 is {"$numberLong": "5"}, a Foreign is {"$bson": BASE64,
  // "$type": HEX}, and a document that could be taken for a wrapper is {"$document": {...}}.
  kExact,
  // As the game writes it. A small int64 reads back as an int32, and a Foreign is refused.
  kHytale,
};

// The text is UTF-8, with or without a byte order mark, and with any line ends. UTF-16 is
// INVALID_ARGUMENT, and so is text that is not JSON, with the line. JSON that no Document can hold,
// such as an array or an integer beyond 64 bits, is OUT_OF_RANGE.
absl::StatusOr<Document> FromJson(std::string_view text, JsonDialect dialect = JsonDialect::kExact);

// Indents by two spaces, and ends without a newline.
absl::StatusOr<std::string> ToJson(const Document& document,
                                   JsonDialect dialect = JsonDialect::kExact);

}  // namespace worldkeep
