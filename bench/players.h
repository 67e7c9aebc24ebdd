// A world on a real service, and writers that change it at the pace of a game.
#pragma once

#include <functional>

#include "bench/terrain.h"
#include "client/remote_store.h"

namespace worldkeep::bench {

using Clock = std::chrono::steady_clock;

inline constexpr const char* kWorld = "bench";
inline constexpr int kSide = 64;  // of the world, in columns
inline constexpr int kWriters = 16;

// In milliseconds.
inline double Since(Clock::time_point start, Clock::time_point end) {
  return Seconds(end - start) * 1000;
}

inline double Percentile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  return samples[static_cast<size_t>(share * static_cast<double>(samples.size() - 1))];
}

absl::Status MakeWorld(const Options& options, const std::string& address,
                       const std::string& world = kWorld, int side = kSide);

// Each writer has the rows of its own number, and changes one block ten times a second.
absl::Status Play(RecordStore& store, int writer, const std::stop_token& stop,
                  const std::function<void(uint64_t revision, Clock::time_point sent)>& committed);

// The writers play on the service, while phases alternate: an idle one, and one for each of these,
// which is to work until the time that it is given. Adds commit_p50_idle, commit_p99_during_NAME
// and the like.
using Phase = std::function<absl::Status(Clock::time_point end)>;
absl::Status MeasureCommits(const std::string& address, std::map<std::string, Phase> phases,
                            Samples& samples);

// Stands in a command for a path that is new each time.
inline constexpr const char* kScratchPath = "SCRATCH";

// The same on a new service, with a command for each phase that is run again and again. It also
// adds NAME_columns_a_second.
absl::Status MeasureCommits(const Options& options,
                            const std::map<std::string, std::vector<std::string>>& commands,
                            Samples& samples);

}  // namespace worldkeep::bench
