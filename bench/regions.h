// The saves that are measured, and their region files as the game reads them.
#pragma once

#include <set>
#include <string>

#include "bench/benchmarks.h"
#include "tools/child.h"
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

// At the game's level, with one context and one buffer for each thread, as above.
std::string_view Deflate(std::string_view bson);

// Runs worldkeep to its end.
absl::StatusOr<Child::Exit> RunProgram(const Options& options, std::vector<std::string> arguments);
// Has the next reads of its files come from the disk.
void DropFromPageCache(const std::filesystem::path& folder);

// Runs `measure` on each natural save, and gives each of its ratios at its worst.
absl::StatusOr<Document> OnNaturalSaves(
    const Options& options, const std::set<std::string>& higher_is_better,
    absl::StatusOr<Document> (*measure)(const Options&, const std::filesystem::path&));

}  // namespace worldkeep::bench
