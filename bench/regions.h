// The saves that are measured, and their region files as the game reads them.
#pragma once

#include <string>

#include "bench/benchmarks.h"
#include "util/files.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep::bench {

struct SampleSaves {
  // Of the given folder, `dense` and `wide`, and `built`, `flat` and `template`; or the one given
  // save, as natural; or else one generated save of each kind.
  static absl::StatusOr<SampleSaves> Find(const Options& options);

  TemporaryFolder generated;
  std::vector<std::filesystem::path> natural{};
  std::vector<std::filesystem::path> sparse{};
  const char* origin = "the given saves";
};

struct Region {
  struct Slot {
    ColumnPos position;
    uint64_t offset;  // of its zstd frame
    uint32_t frame_bytes;
    uint32_t bson_bytes;
  };

  std::string world;
  File file;
  uint64_t bytes = 0;
  std::vector<Slot> slots{};
};

// Of all its worlds, the default one's first.
absl::StatusOr<std::vector<Region>> OpenRegions(const std::filesystem::path& save);

// With one context and one buffer for each thread. The result is valid until its next call.
absl::StatusOr<std::string_view> Inflate(std::string_view frame, size_t size);
absl::StatusOr<std::string_view> ReadBson(const Region& region, const Region::Slot& slot);

// Runs worldkeep to its end, and returns its peak memory in MiB.
absl::StatusOr<double> RunProgram(const Options& options, std::vector<std::string> arguments);
uint64_t FolderBytes(const std::filesystem::path& folder);

}  // namespace worldkeep::bench
