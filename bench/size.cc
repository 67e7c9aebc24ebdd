// The data directory beside the region files, and the time that it takes to get from one to the
// other.
#include <sched.h>

#include "bench/peers.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kSizeRounds = 3;

// While it lives, the programs that this thread starts have one core.
class OneCore {
 public:
  OneCore() {
    sched_getaffinity(0, sizeof(before_), &before_);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
  }
  OneCore(const OneCore&) = delete;
  ~OneCore() { sched_setaffinity(0, sizeof(before_), &before_); }

 private:
  cpu_set_t before_{};
};

// Imports it and exports it, and with `dense` repacks it.
absl::Status MeasureOnce(const Options& options, const fs::path& save, double columns,
                         const char* cores, bool dense, Samples& samples) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const std::string data = scratch.path() / "data";
  const auto run = [&](const std::string& name, const std::vector<std::string>& arguments) {
    absl::StatusOr<Child::Exit> exit;
    const double time = Milliseconds([&] { exit = RunProgram(options, arguments); });
    if (!exit.ok()) return exit.status();
    samples.Add(name + "_columns_a_second_on_" + cores, 1000 * columns / time);
    samples.Add(name + "_peak_mib", Mib(exit->peak_bytes));
    samples.Add(name + "_cpu_millis", exit->cpu_millis);
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(run("import", {"import", save, "--data", data}));
  samples.Add("bytes", static_cast<double>(BytesUnder(data)));
  WK_RETURN_IF_ERROR(run("export", {"export", scratch.path() / "out", "--data", data}));
  if (!dense) return absl::OkStatus();
  WK_RETURN_IF_ERROR(run("dense", {"compact", "--dense", "--data", data}));
  samples.Add("dense_bytes", static_cast<double>(BytesUnder(data)));
  return absl::OkStatus();
}

// The least that any conversion of the save has to do.
absl::Status Recompress(const std::vector<Region>& regions) {
  for (const Region& region : regions) {
    for (const Region::Slot& slot : region.slots) {
      WK_ASSIGN_OR_RETURN(const std::string_view bson, ReadBson(region, slot));
      Deflate(bson);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Samples> Measure(const Options& options, const fs::path& save, bool natural) {
  WK_ASSIGN_OR_RETURN(const std::vector<Region> regions, OpenRegions(save));
  double columns = 0;
  double bytes = 0;
  for (const Region& region : regions) {
    columns += static_cast<double>(region.slots.size());
    bytes += static_cast<double>(region.bytes);
  }
  Samples samples;
  samples.Add("columns", columns);
  samples.Add("region_bytes", bytes);
  // Repacking is slow enough for one round to tell.
  for (int round = 0; round < (natural ? kSizeRounds : 1); ++round) {
    WK_RETURN_IF_ERROR(
        MeasureOnce(options, save, columns, "all_cores", natural && round == 0, samples));
    if (!natural) break;
    const OneCore one_core;
    absl::Status status;
    samples.Add("recompress_millis", Milliseconds([&] { status = Recompress(regions); }));
    WK_RETURN_IF_ERROR(status);
    WK_RETURN_IF_ERROR(MeasureOnce(options, save, columns, "one_core", round == 0, samples));
  }
  return samples;
}

// This runs last, since Linux counts this program's memory into that of the programs which it
// starts.
absl::Status AddPeers(const fs::path& save, Samples& samples) {
  WK_ASSIGN_OR_RETURN(const std::vector<Region> regions, OpenRegions(save));
  WK_ASSIGN_OR_RETURN(const uint64_t rocksdb, HytaleRocksDbBytes(regions));
  WK_ASSIGN_OR_RETURN(const uint64_t streams, RegionStreamBytes(regions));
  samples.Add("hytale_rocksdb_bytes", static_cast<double>(rocksdb));
  samples.Add("region_stream_bytes", static_cast<double>(streams));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> Size(const Options& options) {
  WK_ASSIGN_OR_RETURN(const SampleSaves saves, SampleSaves::Find(options));
  std::map<fs::path, Samples> all;
  double natural = 0;
  double dense = 0;
  double import = 0;
  for (const fs::path& save : saves.natural) {
    WK_ASSIGN_OR_RETURN(all[save], Measure(options, save, true));
    natural = std::max(natural, all[save].Ratio("bytes", "region_bytes"));
    dense = std::max(dense, all[save].Ratio("dense_bytes", "region_bytes"));
    import = std::max(import, all[save].Ratio("import_cpu_millis", "recompress_millis"));
  }
  double sparse_bytes = 0;
  double sparse_regions = 0;
  for (const fs::path& save : saves.sparse) {
    WK_ASSIGN_OR_RETURN(all[save], Measure(options, save, false));
    sparse_bytes += all[save].by_name.at("bytes").front();
    sparse_regions += all[save].by_name.at("region_bytes").front();
  }
  Document result = {{"terrain", saves.origin}};
  for (auto& [save, samples] : all) {
    WK_RETURN_IF_ERROR(AddPeers(save, samples));
    Document ratios;
    for (const auto& [name, values] : samples.by_name) {
      if (name.ends_with("bytes") && name != "region_bytes")
        ratios.Append(name + "_vs_regions", samples.Ratio(name, "region_bytes"));
    }
    result.Append(save.filename(), samples.Report({}, std::move(ratios)));
  }
  Document ratios = {{"natural_vs_regions", natural},
                     {"natural_dense_vs_regions", dense},
                     {"import_vs_recompress", import}};
  if (!saves.sparse.empty()) ratios.Append("sparse_vs_regions", sparse_bytes / sparse_regions);
  result.Append("ratios", std::move(ratios));
  return result;
}

}  // namespace worldkeep::bench
