// Leases and claims as they are stored. Decoding fails with DATA_LOSS.
#pragma once

#include "storage/format/entries.h"

namespace worldkeep {

struct LeaseEntry {
  LeaseId id{};
  std::string holder;
  std::chrono::milliseconds time{};
  bool takes_deliveries = false;
  uint64_t last_sequence = 0;
  Uuid last_request{};
  uint64_t last_revision = 0;
  std::optional<std::string> token{};  // none in format 1

  Mutation Encode() const;
  static absl::StatusOr<LeaseEntry> Decode(std::string_view key, const Envelope& envelope);
};

struct ClaimEntry {
  LeaseId lease{};
  Address target;
  uint64_t since = 0;
  bool lost = false;  // and its lease has not acknowledged that

  Mutation Encode() const;
  static absl::StatusOr<ClaimEntry> Decode(std::string_view key, const Envelope& envelope);
};

}  // namespace worldkeep
