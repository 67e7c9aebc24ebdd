// The BSON form of a Document. What FromBson accepts, ToBson gives back byte for byte.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// A value of a type that Document lacks, text that is not UTF-8, and an array that is not numbered
// from 0 each become a Foreign.
absl::StatusOr<Document> FromBson(std::string_view bson);
absl::StatusOr<std::string> ToBson(const Document& document);

// The same for one value of any type, given as its BSON type and the bytes that follow its key.
absl::StatusOr<Value> FromBsonValue(const Foreign& raw);
absl::StatusOr<Foreign> ToBsonValue(const Value& value);

}  // namespace worldkeep
