// Why a commit was refused, in a form that a program can act on.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "worldkeep/chunks/address.h"

namespace worldkeep {

struct CommitRefusal {
  // These numbers are those of the API.
  enum class Reason : uint8_t { kOther, kChanged, kClaimed, kNotClaimed, kLeaseEnded, kOvertaken };

  // Returns `status`. If that is a failure, it is noted as the object's.
  absl::Status Blame(const Address& address, absl::Status status) {
    if (!status.ok())
      *this = {address, absl::IsAborted(status) ? Reason::kChanged : Reason::kOther};
    return status;
  }

  std::optional<Address> object{};
  Reason reason = Reason::kOther;
};

}  // namespace worldkeep
