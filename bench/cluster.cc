// The same service on a MongoDB cluster and on RocksDB, and how long the first takes to fail over.
#include <csignal>
#include <random>
#include <thread>

#include "bench/players.h"
#include "tools/child.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto kClusterPhase = 3s;
constexpr int kClusterRounds = 5;
constexpr int kFailovers = 3;
constexpr int kCommitters = kSide;  // one for each row

// Takes the number of its thread.
using Call = std::function<absl::Status(RecordStore&, int, std::mt19937&)>;

// Each thread has a connection, and calls again and again for a phase. Adds NAME_a_second,
// NAME_p50_ms and NAME_p99_ms.
absl::Status MeasureCalls(const std::string& name, const std::string& address, int threads,
                          const Call& call, Samples& samples) {
  std::vector<std::shared_ptr<RemoteStore>> stores(threads);
  for (auto& store : stores) {
    WK_ASSIGN_OR_RETURN(store, RemoteStore::Connect(address, {60s, 60s}));
  }
  std::mutex mutex;
  std::vector<double> times;
  absl::Status status;
  const auto seed = samples.by_name[name + "_a_second"].size() * kCommitters;
  const auto start = Clock::now();
  std::vector<std::jthread> callers;
  callers.reserve(threads);
  for (int i = 0; i < threads; ++i) {
    callers.emplace_back([&, i] {
      std::mt19937 random(seed + i);
      for (auto sent = Clock::now(); sent < start + kClusterPhase; sent = Clock::now()) {
        const absl::Status answer = call(*stores[i], i, random);
        const std::lock_guard lock(mutex);
        times.push_back(Since(sent, Clock::now()));
        status.Update(answer);
      }
    });
  }
  callers.clear();
  samples.Add(name + "_a_second",
              static_cast<double>(times.size()) / Seconds(Clock::now() - start));
  samples.Add(name + "_p50_ms", Percentile(times, 0.5));
  samples.Add(name + "_p99_ms", Percentile(times, 0.99));
  return status;
}

// Loads a column from one of the first `rows` rows.
Call LoadAtRandom(unsigned rows) {
  return [rows](RecordStore& store, int, std::mt19937& random) -> absl::Status {
    const ColumnPos at{static_cast<int>(random() % rows), static_cast<int>(random() % kSide)};
    WK_ASSIGN_OR_RETURN(const StoredObject column, store.LoadOne(Address::Column(kWorld, at)));
    return column.status;
  };
}

// Each writer changes one block in a row of its own, and has seen all up to `read`.
Call ChangeABlock(std::vector<Revision>& read) {
  return [&read](RecordStore& store, int writer, std::mt19937& random) -> absl::Status {
    const ColumnPos at{writer, static_cast<int>(random() % 8)};
    const ColumnEdit edit{.cells = {{BlockInColumn(at, 40 * kMapCells + random() % kMapCells),
                                     fmt::format("Rock_{}", random() % 100)}}};
    WK_ASSIGN_OR_RETURN(
        read[writer],
        store.Commit({"", {{Address::Column(kWorld, at), read[writer], {}, {}, edit}}}));
    return absl::OkStatus();
  };
}

absl::StatusOr<std::vector<Revision>> RevisionsOfWriters(RecordStore& store) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  return std::vector(kCommitters, universe.revision);
}

absl::Status MeasureEngine(const std::string& engine, const std::string& address,
                           Samples& samples) {
  WK_RETURN_IF_ERROR(
      MeasureCalls(engine + "_cold_loads", address, kWriters, LoadAtRandom(kSide), samples));
  WK_RETURN_IF_ERROR(
      MeasureCalls(engine + "_warm_loads", address, kWriters, LoadAtRandom(1), samples));
  WK_ASSIGN_OR_RETURN(const auto store, RemoteStore::Connect(address, {60s, 60s}));
  WK_ASSIGN_OR_RETURN(std::vector<Revision> read, RevisionsOfWriters(*store));
  WK_RETURN_IF_ERROR(
      MeasureCalls(engine + "_commits", address, kCommitters, ChangeABlock(read), samples));
  return MeasureCalls(engine + "_lone_commits", address, 1, ChangeABlock(read), samples);
}

// From the signal to the next commit of a client that was connected.
absl::Status MeasureGap(const std::string& name, const std::string& address,
                        const std::function<absl::Status()>& interrupt, Samples& samples) {
  WK_ASSIGN_OR_RETURN(const auto store, RemoteStore::Connect(address, {60s, 60s}));
  WK_ASSIGN_OR_RETURN(std::vector<Revision> read, RevisionsOfWriters(*store));
  std::mt19937 random(read.front().number);
  const auto start = Clock::now();
  WK_RETURN_IF_ERROR(interrupt());
  WK_RETURN_IF_ERROR(ChangeABlock(read)(*store, 0, random));
  samples.Add(name + "_ms", Since(start, Clock::now()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> Cluster(const Options& options) {
  if (options.engine.empty())
    return Invalid("give --engine with the address of an empty database, or use ./dev bench");
  // The world is six times as large.
  const std::vector<std::string> flags = {"--cache", "8"};
  WK_ASSIGN_OR_RETURN(const TemporaryFolder data, TemporaryFolder::Create());
  WK_ASSIGN_OR_RETURN(auto embedded, ServiceProcess::Start(options.program, data.path(), flags));
  WK_ASSIGN_OR_RETURN(auto leader, ServiceProcess::Start(options.program, options.engine, flags));
  for (const auto* service : {&embedded, &leader})
    WK_RETURN_IF_ERROR(MakeWorld(options, service->address));

  Samples samples;
  for (int round = 0; round < kClusterRounds; ++round) {
    WK_RETURN_IF_ERROR(MeasureEngine("rocksdb", embedded.address, samples));
    WK_RETURN_IF_ERROR(MeasureEngine("mongodb", leader.address, samples));
  }
  for (int round = 0; round < kFailovers; ++round) {
    const auto restart = [&]() -> absl::Status {
      embedded.child.reset();
      WK_ASSIGN_OR_RETURN(
          embedded, ServiceProcess::Start(options.program, data.path(), flags, embedded.address));
      return absl::OkStatus();
    };
    WK_RETURN_IF_ERROR(MeasureGap("rocksdb_kill_and_restart", embedded.address, restart, samples));
    for (const auto& way : {std::pair("mongodb_failover_on_kill", SIGKILL),
                            std::pair("mongodb_failover_on_stop", SIGTERM)}) {
      WK_ASSIGN_OR_RETURN(auto next, ServiceProcess::Start(options.program, options.engine, flags));
      const auto end = [&] {
        leader.child->Signal(way.second);
        leader.child->Wait();
        return absl::OkStatus();
      };
      WK_RETURN_IF_ERROR(MeasureGap(way.first, leader.address + "," + next.address, end, samples));
      leader = std::move(next);
    }
  }
  Document ratios;
  ratios.Append("commits_vs_rocksdb",
                samples.Ratio("mongodb_commits_a_second", "rocksdb_commits_a_second"));
  for (const std::string name :
       {"cold_loads_a_second", "warm_loads_a_second", "lone_commits_p50_ms"})
    ratios.Append(name + "_vs_rocksdb", samples.Ratio("mongodb_" + name, "rocksdb_" + name));
  return samples.Report({{"terrain", TerrainName(options)}}, std::move(ratios));
}

}  // namespace worldkeep::bench
