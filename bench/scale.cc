// The time to load a column from a world that is ten times as large, with the same small cache.
#include <random>
#include <thread>

#include "bench/players.h"
#include "bench/regions.h"
#include "storage/data_directory.h"
#include "util/thread_pool.h"

namespace worldkeep::bench {
namespace {

constexpr int kSmaller = 20'000;
constexpr int kWidth = 200;  // in columns
constexpr int kScaleRounds = 15;
// So few that hardly any finds its file's page in memory again.
constexpr int kLoads = 1000;

Address ColumnInRows(int index) {
  return Address::Column(kWorld, {index % kWidth, index / kWidth});
}

// Row by row, and left as the engine leaves it.
absl::Status Fill(const std::filesystem::path& folder, int columns,
                  const std::vector<std::vector<Record>>& terrain) {
  WK_ASSIGN_OR_RETURN(const auto directory, DataDirectory::Open(folder, true, size_t{512} << 20));
  WK_RETURN_IF_ERROR(directory->universe().CreateWorld({kWorld}, "").status());
  std::vector<absl::Status> statuses(columns / kWidth);
  ParallelFor(statuses.size(), [&](size_t row) {
    CommitRequest request;
    for (int i = static_cast<int>(row) * kWidth; request.writes.size() < kWidth; ++i)
      request.writes.push_back({ColumnInRows(i), {}, terrain[i % terrain.size()]});
    statuses[row] = directory->universe().Commit(std::move(request)).status();
  });
  for (const absl::Status& status : statuses) WK_RETURN_IF_ERROR(status);
  return absl::OkStatus();
}

void WaitForCompactions(const std::filesystem::path& folder) {
  for (uint64_t before = 0, now = BytesUnder(folder); now != before;
       before = std::exchange(now, BytesUnder(folder)))
    std::this_thread::sleep_for(std::chrono::seconds(2));
}

}  // namespace

absl::StatusOr<Document> Scale(const Options& options) {
  WK_ASSIGN_OR_RETURN(const Terrain terrain, Terrain::Load(options, Schema::Default()));
  std::vector<std::vector<Record>> packed(256);
  for (int i = 0; i < std::ssize(packed); ++i) {
    WK_ASSIGN_OR_RETURN(packed[i],
                        PackObject(ObjectKind::kColumn, terrain.At({i / 16, i % 16}).Encode()));
  }
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const std::map<std::string, int> sizes = {{"1x", kSmaller}, {"10x", 10 * kSmaller}};
  Samples samples;
  for (const auto& [name, columns] : sizes) {
    WK_RETURN_IF_ERROR(Fill(scratch.path() / name, columns, packed));
    samples.Add("mib_at_" + name, Mib(BytesUnder(scratch.path() / name)));
  }
  const size_t cache_bytes = BytesUnder(scratch.path() / "1x") / 10;
  std::map<std::string, std::shared_ptr<DataDirectory>> stores;
  for (const auto& [name, columns] : sizes) {
    WK_ASSIGN_OR_RETURN(stores[name],
                        DataDirectory::Open(scratch.path() / name, false, cache_bytes));
  }
  std::mt19937 random(1);
  const auto time_loads = [&](const std::string& name, const std::string& figure) -> absl::Status {
    DropFromPageCache(scratch.path() / name);
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < kLoads; ++i) {
      WK_ASSIGN_OR_RETURN(const StoredObject column,
                          stores.at(name)->universe().LoadOne(
                              ColumnInRows(static_cast<int>(random() % sizes.at(name)))));
      WK_RETURN_IF_ERROR(column.status);
    }
    samples.Add(figure + name, 1000 * Since(start, Clock::now()) / kLoads);
    return absl::OkStatus();
  };
  // These also fill the caches.
  for (const auto& [name, columns] : sizes)
    WK_RETURN_IF_ERROR(time_loads(name, "load_right_after_filling_at_"));
  WaitForCompactions(scratch.path());
  for (int round = 0; round < kScaleRounds; ++round) {
    for (const auto& [name, columns] : sizes) WK_RETURN_IF_ERROR(time_loads(name, "load_at_"));
  }
  return samples.Report(
      {{"terrain", TerrainName(options)},
       {"time_unit", "microseconds a column"},
       {"cache_mib", Mib(cache_bytes)}},
      {{"load_at_10x_vs_1x", samples.Ratio("load_at_10x", "load_at_1x")},
       {"compacting_at_10x_vs_1x",
        samples.Ratio("load_right_after_filling_at_10x", "load_right_after_filling_at_1x")}});
}

}  // namespace worldkeep::bench
