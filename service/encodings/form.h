// In which encoding a caller wants its objects, and which parts of the columns.
#pragma once

#include "records/records.h"
#include "worldkeep/chunks/streams.h"
#include "worldkeep/proto/worldkeep.pb.h"

namespace worldkeep {

struct Form {
  static absl::StatusOr<Form> Of(v1::Encoding encoding, const v1::Portion& only);

  bool is_hytale() const {
    return encoding == v1::ENCODING_HYTALE || encoding == v1::ENCODING_HYTALE_ZSTD;
  }
  bool is_whole() const { return heights == Heights() && parts == kAllParts; }
  bool Has(v1::Portion::Part part) const { return (parts >> part & 1) != 0; }
  // Whether that record of a column has to be read.
  bool Needs(RecordId id) const;

  static constexpr uint32_t kAllParts = (1U << v1::Portion::Part_ARRAYSIZE) - 2;

  v1::Encoding encoding = v1::ENCODING_PACKED;
  Heights heights{};
  uint32_t parts = kAllParts;  // a bit for each
};

// Of a message that has `min_section` and `max_section`.
template <class Message>
Heights SectionRangeOf(const Message& in) {
  return {in.has_min_section() ? std::max(in.min_section(), kMinSectionY) : kMinSectionY,
          in.has_max_section() ? std::min(in.max_section(), kMaxSectionY) : kMaxSectionY};
}

}  // namespace worldkeep
