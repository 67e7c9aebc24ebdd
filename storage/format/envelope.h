// Every stored value is wrapped with the revision that wrote it and a checksum. The checksum covers
// the key, so a value that is whole but under the wrong key is damage too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/engines/engine.h"

namespace worldkeep {

struct Envelope {
  uint64_t revision = 0;
  std::string content;
};

Mutation Seal(std::string key, uint64_t revision, std::string_view content);

// These two fail with DATA_LOSS on a wrong checksum.
absl::StatusOr<Envelope> Unseal(std::string_view key, std::string value);
absl::StatusOr<std::optional<Envelope>> GetSealed(const EngineSnapshot& snapshot,
                                                  std::string_view key);

// The value that `key` had at a revision, if it has been replaced since.
absl::StatusOr<std::optional<Envelope>> ReadVersion(const EngineSnapshot& snapshot,
                                                    const std::string& key, uint64_t revision);

// Visits all of a key space, until a failure.
absl::Status ScanSealed(const EngineSnapshot& snapshot, std::string_view space,
                        absl::FunctionRef<absl::Status(std::string_view, const Envelope&)> visit);

}  // namespace worldkeep
