// What backups, history and pruning cost the games that go on playing.
#include <numeric>
#include <random>

#include "bench/players.h"
#include "bench/regions.h"
#include "storage/data_directory.h"
#include "util/errors.h"
#include "util/files.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep::bench {
namespace {

constexpr int kBackupRounds = 15;
constexpr int kRewrites = 100;
constexpr int kHistoryColumns = 1024;
constexpr size_t kCacheBytes = size_t{128} << 20;

Address ColumnAt(int index) { return Address::Column(kWorld, {index % 32, index / 32}); }

struct Stored {
  TemporaryFolder folder;
  std::shared_ptr<DataDirectory> directory{};

  absl::Status Reopen() {
    directory.reset();
    DropFromPageCache(folder.path());
    WK_ASSIGN_OR_RETURN(directory, DataDirectory::Open(folder.path(), true, kCacheBytes));
    return absl::OkStatus();
  }
};

absl::StatusOr<Stored> MakeStored(const Terrain& terrain, int columns) {
  WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
  Stored stored{std::move(folder)};
  WK_RETURN_IF_ERROR(stored.Reopen());
  Universe& universe = stored.directory->universe();
  WK_RETURN_IF_ERROR(universe.CreateWorld({kWorld}, "").status());
  for (int i = 0; i < columns; ++i) {
    WK_ASSIGN_OR_RETURN(auto records,
                        PackObject(ObjectKind::kColumn, terrain.At(ColumnAt(i).column).Encode()));
    WK_RETURN_IF_ERROR(universe.Commit({"", {{ColumnAt(i), {}, std::move(records)}}}).status());
  }
  return stored;
}

// A block at the surface of each column is set and taken away again, so that in the end the content
// is the same.
absl::Status Rewrite(Universe& universe, const Terrain& terrain) {
  std::array<std::vector<Write>, 2> states;
  for (int i = 0; i < kHistoryColumns; ++i) {
    WK_ASSIGN_OR_RETURN(const StoredObject stored, universe.LoadOne(ColumnAt(i)));
    Holder<ChunkStore> column = terrain.At(stored.address.column);
    WK_RETURN_IF_ERROR(SetBlock(Schema::Default(), column,
                                {0, column.Get<BlockChunk>()->heights[0] + 1, 0}, "Rock_Gold"));
    WK_ASSIGN_OR_RETURN(auto records, PackObject(ObjectKind::kColumn, column.Encode()));
    states[0].push_back({stored.address, {}, std::move(records)});
    states[1].push_back({stored.address, {}, stored.records});
  }
  for (int round = 0; round < kRewrites; ++round) {
    for (auto first = states[round % 2].begin(); first != states[round % 2].end(); first += 32) {
      CommitRequest request{"", {first, first + 32}};
      for (Write& write : request.writes) write.read = universe.feed().state()->universe.revision;
      WK_RETURN_IF_ERROR(universe.Commit(std::move(request)).status());
    }
  }
  return absl::OkStatus();
}

// Every `step`th column on its own, in random order, from each store in turn. After each opening,
// the first pass is from the disk and the others from the cache.
absl::Status MeasureLoads(const std::map<std::string, Stored*>& stores, int columns, int step,
                          Samples& samples) {
  constexpr int kWarmPasses = 3;
  std::vector<Address> addresses;
  for (int i = 0; i < columns; i += step) addresses.push_back(ColumnAt(i));
  std::ranges::shuffle(addresses, std::mt19937(1));
  for (int round = 0; round < kBackupRounds; ++round) {
    for (const auto& [name, stored] : stores) WK_RETURN_IF_ERROR(stored->Reopen());
    for (int pass = 0; pass <= kWarmPasses; ++pass) {
      for (const auto& [name, stored] : stores) {
        std::vector<double> times;
        for (const Address& address : addresses) {
          absl::StatusOr<StoredObject> column;
          times.push_back(
              Milliseconds([&] { column = stored->directory->universe().LoadOne(address); }));
          WK_RETURN_IF_ERROR(column.ok() ? column->status : column.status());
        }
        const std::string key = fmt::format("load_{}_{}", pass == 0 ? "cold" : "warm", name);
        samples.Add(key, std::accumulate(times.begin(), times.end(), 0.0) /
                             static_cast<double>(times.size()));
        samples.Add(key + "_p99", Percentile(times, 0.99));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status MeasureHistory(const Terrain& terrain, Samples& samples) {
  WK_ASSIGN_OR_RETURN(Stored without, MakeStored(terrain, kHistoryColumns));
  WK_ASSIGN_OR_RETURN(Stored with, MakeStored(terrain, kHistoryColumns));
  WK_RETURN_IF_ERROR(Rewrite(with.directory->universe(), terrain));
  samples.Add("history_mib", Mib(with.directory->universe().DescribeHistory().bytes));
  return MeasureLoads({{"with_history", &with}, {"without_history", &without}}, kHistoryColumns, 1,
                      samples);
}

absl::Status MeasurePruning(const Terrain& terrain, Samples& samples) {
  constexpr int kColumns = 5120;
  constexpr int kKept = 10;  // one column in this many
  WK_ASSIGN_OR_RETURN(Stored whole, MakeStored(terrain, kColumns));
  WK_ASSIGN_OR_RETURN(Stored pruned, MakeStored(terrain, kColumns));
  Universe& universe = pruned.directory->universe();
  for (int first = 0; first < kColumns; first += kKept) {
    CommitRequest request;
    for (int i = 1; i < kKept; ++i)
      request.writes.push_back(
          {ColumnAt(first + i), universe.feed().state()->universe.revision, {}});
    WK_RETURN_IF_ERROR(universe.Commit(std::move(request)).status());
  }
  return MeasureLoads({{"pruned", &pruned}, {"unpruned", &whole}}, kColumns, kKept, samples);
}

}  // namespace

absl::StatusOr<Document> Backup(const Options& options) {
  Samples samples;
  WK_RETURN_IF_ERROR(
      MeasureCommits(options, {{"backup", {"backup", "create", kScratchPath}}}, samples));
  WK_ASSIGN_OR_RETURN(const Terrain terrain, Terrain::Load(options, Schema::Default()));
  WK_RETURN_IF_ERROR(MeasureHistory(terrain, samples));
  WK_RETURN_IF_ERROR(MeasurePruning(terrain, samples));

  const auto worse = [&](const std::string& a, const std::string& b) {
    return std::max(samples.Ratio("load_cold_" + a, "load_cold_" + b),
                    samples.Ratio("load_warm_" + a, "load_warm_" + b));
  };
  return samples.Report({{"terrain", TerrainName(options)}, {"time_unit", "milliseconds"}},
                        {{"commit_p99_during_backup_vs_idle",
                          samples.Ratio("commit_p99_during_backup", "commit_p99_idle")},
                         {"load_with_history_vs_without", worse("with_history", "without_history")},
                         {"load_p99_after_prune_vs_before", worse("pruned_p99", "unpruned_p99")}});
}

}  // namespace worldkeep::bench
