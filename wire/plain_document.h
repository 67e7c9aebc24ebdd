// Documents and holders to and from the PLAIN encoding.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"
#include "worldkeep/proto/plain.pb.h"

namespace worldkeep {

using PlainFields = google::protobuf::RepeatedPtrField<v1::Field>;
using PlainNames = google::protobuf::RepeatedPtrField<std::string>;

void FieldsToPlain(const Document& document, PlainFields& out);
absl::StatusOr<Document> FieldsFromPlain(const PlainFields& in);

void HolderToPlain(const Document& holder, v1::Holder& out);
absl::StatusOr<Document> HolderFromPlain(const v1::Holder& in);

// These two remove components, then set others in their places or at the end.
absl::Status EditComponents(Document& holder, const PlainFields& set, const PlainNames& remove);
absl::Status EditHolder(Document& holder, const v1::Holder& edit);

}  // namespace worldkeep
