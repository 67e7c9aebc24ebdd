// What a search and a map of the whole world cost the games that go on playing.

#include "bench/players.h"

namespace worldkeep::bench {

absl::StatusOr<Document> Admin(const Options& options) {
  Samples samples;
  WK_RETURN_IF_ERROR(
      MeasureCommits(options, {{"find", {"find", "*"}}, {"map", {"map", kScratchPath}}}, samples));
  return samples.Report({{"terrain", TerrainName(options)}, {"time_unit", "milliseconds"}},
                        {{"commit_p99_during_find_vs_idle",
                          samples.Ratio("commit_p99_during_find", "commit_p99_idle")},
                         {"commit_p99_during_map_vs_idle",
                          samples.Ratio("commit_p99_during_map", "commit_p99_idle")}});
}

}  // namespace worldkeep::bench
