// The "Data" of a section's "Environment", from game version 0.7 on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep::hytale {

struct SectionEnvironment {
  enum Mode : uint8_t { kUniform, kEachCell, kDistinct };

  struct Run {
    uint8_t top = 31;  // within the section, and included
    uint32_t name = 0;

    friend auto operator<=>(const Run&, const Run&) = default;
  };
  // From the bottom up. The last ends at 31.
  using Record = std::vector<Run>;

  std::vector<std::string> names;
  uint8_t mode = kEachCell;  // kUniform needs one record of one run
  std::vector<Record> records;
  std::vector<uint16_t> cells;  // the record of each map cell
};

// Each different record of a payload in kEachCell comes once.
absl::Status ReadPayload(std::string_view data, SectionEnvironment& environment);
std::string WritePayload(const SectionEnvironment& environment);

}  // namespace worldkeep::hytale
