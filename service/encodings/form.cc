#include "service/encodings/form.h"

#include "util/errors.h"

namespace worldkeep {

absl::StatusOr<Form> Form::Of(v1::Encoding encoding, const v1::Portion& only) {
  if (encoding == v1::ENCODING_UNSPECIFIED || !v1::Encoding_IsValid(encoding))
    return Invalid("choose an encoding: PACKED, PLAIN, COMPACT, HYTALE or HYTALE_ZSTD");
  Form form{encoding, SectionRangeOf(only), only.parts().empty() ? kAllParts : 0};
  if (form.heights.min > form.heights.max)
    return Invalid("only: the lowest section is above the highest");
  if (form.is_hytale() && !only.parts().empty())
    return Invalid("only: HYTALE cannot be divided into parts; use COMPACT, or only sections");
  for (const int part : only.parts()) {
    if (part == v1::Portion::PART_UNSPECIFIED || !v1::Portion::Part_IsValid(part))
      return Invalid("only: there is no part {}", part);
    form.parts |= 1U << part;
    if (part <= v1::Portion::PART_TICKING) form.parts |= 1U << v1::Portion::PART_SECTIONS;
  }
  return form;
}

bool Form::Needs(RecordId id) const {
  if (id.in_section() && !heights.Contains(id.section)) return false;
  switch (id.kind) {
    case RecordKind::kEnvironment:
      return Has(v1::Portion::PART_ENVIRONMENTS);
    case RecordKind::kSection:
      return Has(v1::Portion::PART_SECTIONS);
    case RecordKind::kTicking:
      return Has(v1::Portion::PART_TICKING);
    case RecordKind::kBlockEntities:
      return Has(v1::Portion::PART_BLOCK_ENTITIES);
    case RecordKind::kEntities:
      return Has(v1::Portion::PART_ENTITIES);
    default:
      return true;
  }
}

}  // namespace worldkeep
