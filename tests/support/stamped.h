// Small objects that carry one number in several of their records, so that a mixture of two
// versions shows.
#pragma once

#include "records/stored_object.h"

namespace worldkeep {

inline constexpr int64_t kAbsentStamp = 0;
inline constexpr int64_t kDamagedStamp = -1;  // it reads as DATA_LOSS
inline constexpr int64_t kWrongStamp = -2;    // it reads as what nobody wrote

// As it stands in the document.
std::string StampText(int64_t stamp);

// Of a column or a player, with so many bytes of noise.
std::vector<Record> Stamped(ObjectKind kind, int64_t stamp, size_t noise = 1000);

// Fails if the object does for another reason.
absl::StatusOr<int64_t> StampOf(const StoredObject& object);

}  // namespace worldkeep
