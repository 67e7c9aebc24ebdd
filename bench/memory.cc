// The peak memory of the real programs on a world and on one ten times its size.
#include <csignal>
#include <map>

#include "bench/terrain.h"
#include "hytale/region_file.h"
#include "tools/child.h"
#include "util/errors.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSmallRegions = 2;
constexpr int kMemoryRounds = 3;

// Small, so that the smaller world fills it too and it can fairly be subtracted from both.
constexpr int kCacheMib = 8;

using Blobs = std::vector<std::string>;
using Peaks = std::map<std::string, double>;  // MiB beyond the cache, by program

absl::Status WriteWorld(const fs::path& world, int regions, const Blobs& blobs) {
  fs::create_directories(world / "chunks");
  for (int x = 0; x < regions; ++x) {
    WK_ASSIGN_OR_RETURN(auto writer, hytale::RegionWriter::Create(world / "chunks" /
                                                                  hytale::RegionFileName({x, 0})));
    for (int slot = 0; slot < kMapCells; ++slot) {
      WK_RETURN_IF_ERROR(writer.Add(slot, blobs[slot % blobs.size()]));
    }
    WK_RETURN_IF_ERROR(writer.Finish());
  }
  return absl::OkStatus();
}

// Fails unless the command reports `columns`, so that a run that did less cannot look lean.
absl::StatusOr<double> PeakOf(std::vector<std::string> command, int32_t columns) {
  command.insert(command.end(), {"--json", "--cache", std::to_string(kCacheMib)});
  WK_ASSIGN_OR_RETURN(const auto child, Child::Start(command));
  const Child::Exit exit = child->Wait();
  WK_ASSIGN_OR_RETURN(const Document report, FromJson(exit.output));
  const auto* tally = report.Get<Document>("columns");
  const auto* count =
      tally != nullptr ? tally->Get<int32_t>("written") : report.Get<int32_t>("columns");
  if (exit.status != 0 || count == nullptr || *count != columns) {
    return FailedPrecondition("{} did not handle all {} columns: {}", command[1], columns,
                              exit.output);
  }
  return Mib(exit.peak_bytes);
}

absl::StatusOr<Peaks> Measure(const std::string& program, const fs::path& world, int32_t columns) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const std::string data = scratch.path() / "data";
  Peaks peaks;
  WK_ASSIGN_OR_RETURN(peaks["import"], PeakOf({program, "import", world, "--data", data}, columns));
  WK_ASSIGN_OR_RETURN(peaks["export"],
                      PeakOf({program, "export", scratch.path() / "out", "--data", data}, columns));
  WK_ASSIGN_OR_RETURN(const auto service,
                      ServiceProcess::Start(program, data, {"--cache", std::to_string(kCacheMib)}));
  WK_ASSIGN_OR_RETURN(peaks["fetch"],
                      PeakOf({program, "fetch", "--server", service.address}, columns));
  WK_ASSIGN_OR_RETURN(peaks["map"], PeakOf({program, "map", scratch.path() / "map.png", "--size",
                                            "512", "--server", service.address},
                                           columns));
  WK_ASSIGN_OR_RETURN(const auto find,
                      Child::Start({program, "find", "*", "--server", service.address}));
  const Child::Exit found = find->Wait();
  if (found.status != 0) return FailedPrecondition("find did not read everything");
  peaks["find"] = Mib(found.peak_bytes);
  service.child->Signal(SIGTERM);
  peaks["serve"] = Mib(service.child->Wait().peak_bytes);
  for (const char* has_cache : {"import", "export", "serve"}) peaks[has_cache] -= kCacheMib;
  return peaks;
}

}  // namespace

absl::StatusOr<Document> Memory(const Options& options) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());

  const std::map<std::string, int> sizes = {{"1x", kSmallRegions}, {"10x", 10 * kSmallRegions}};
  {
    WK_ASSIGN_OR_RETURN(Blobs blobs, TerrainBson(options));
    for (std::string& each : blobs) each = hytale::RegionWriter::MakeBlob(each);
    for (const auto& [size, regions] : sizes) {
      WK_RETURN_IF_ERROR(WriteWorld(scratch.path() / size, regions, blobs));
    }
  }

  std::map<std::string, std::map<std::string, std::vector<double>>> samples;
  for (int round = 0; round < kMemoryRounds; ++round) {
    for (const auto& [size, regions] : sizes) {
      WK_ASSIGN_OR_RETURN(const Peaks peaks,
                          Measure(options.program, scratch.path() / size, regions * kMapCells));
      for (const auto& [program, peak] : peaks) samples[program][size].push_back(peak);
    }
  }

  Document figures;
  Document ratios;
  for (auto& [program, by_size] : samples) {
    figures.Append(program,
                   Document{{"1x", Summary(by_size["1x"])}, {"10x", Summary(by_size["10x"])}});
    ratios.Append(program + "_at_10x_vs_1x", Median(by_size["10x"]) / Median(by_size["1x"]));
  }
  return Document{{"terrain", TerrainName(options)},
                  {"columns_at_1x", kSmallRegions * kMapCells},
                  {"cache_mib", kCacheMib},
                  {"peak_mib_beyond_cache", std::move(figures)},
                  {"ratios", std::move(ratios)}};
}

}  // namespace worldkeep::bench
