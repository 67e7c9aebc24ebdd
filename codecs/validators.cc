#include "worldkeep/codecs/validators.h"

#include "util/errors.h"

namespace worldkeep::detail {

absl::Status Must(bool holds, std::string_view relation, double bound) {
  if (holds) return absl::OkStatus();
  // A bound given as a float prints as it was typed: 0.1, not 0.10000000149011612.
  if (const auto narrow = static_cast<float>(bound); narrow == bound) {
    return Invalid("must {} {}", relation, narrow);
  }
  return Invalid("must {} {}", relation, bound);
}

}  // namespace worldkeep::detail
