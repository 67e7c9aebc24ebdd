// What each kind of bad client costs a game that behaves.
#include <csignal>
#include <future>
#include <random>
#include <sstream>

#include "bench/players.h"
#include "tools/child.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto kNeighbourPhase = 5s;
constexpr double kDefaultCapMib = 128 + 1024;  // `cache` and `max-memory`

// Makes the call at that interval, for a phase, and returns the 99th percentile of its times. A
// call that is late counts from when it was due.
absl::StatusOr<double> TimeCalls(std::chrono::milliseconds interval,
                                 const std::function<absl::Status(ColumnPos)>& call) {
  std::mt19937 random(std::random_device{}());
  std::vector<double> times;
  const Clock::time_point start = Clock::now();
  for (Clock::time_point due = start; due < start + kNeighbourPhase; due += interval) {
    const bool late = Clock::now() > due;
    std::this_thread::sleep_until(due);
    const Clock::time_point sent = late ? due : Clock::now();
    WK_RETURN_IF_ERROR(
        call({static_cast<int>(random() % kSide), static_cast<int>(random() % kSide)}));
    times.push_back(Since(sent, Clock::now()));
  }
  return Percentile(times, 0.99);
}

absl::Status PlayBeside(const std::string& name, RecordStore& game, Samples& samples) {
  auto loads = std::async(std::launch::async, TimeCalls, 10ms, [&game](ColumnPos at) {
    const absl::StatusOr<StoredObject> column = game.LoadOne(Address::Column(kWorld, at));
    return column.ok() ? column->status : column.status();
  });
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, game.Describe());
  Revision read = universe.revision;
  WK_ASSIGN_OR_RETURN(
      const double commits, TimeCalls(20ms, [&](ColumnPos at) -> absl::Status {
        const auto cell = static_cast<int>(40 * kMapCells + read.number % kMapCells);
        const ColumnEdit edit{.cells = {{BlockInColumn(at, cell), "Rock_Gold"}}};
        WK_ASSIGN_OR_RETURN(read,
                            game.Commit({"", {{Address::Column(kWorld, at), read, {}, {}, edit}}}));
        return absl::OkStatus();
      }));
  WK_ASSIGN_OR_RETURN(const double loaded, loads.get());
  samples.Add(name + "_commit_p99", commits);
  samples.Add(name + "_load_p99", loaded);
  return absl::OkStatus();
}

absl::Status BesidePest(const Options& options, const std::string& kind, const std::string& address,
                        RemoteStore& game, Samples& samples) {
  WK_ASSIGN_OR_RETURN(
      const auto pest,
      Child::Start({options.program.parent_path() / "worldkeep-pest", kind, address, kWorld}));
  if (pest->ReadLine().empty()) return FailedPrecondition("worldkeep-pest does not start");
  WK_RETURN_IF_ERROR(PlayBeside(kind, game, samples));
  pest->Signal(SIGTERM);
  double served = 0;
  double refused = 0;
  std::istringstream(pest->Wait().output) >> served >> refused;
  samples.Add(kind + "_served", served);
  samples.Add(kind + "_refused", refused);
  std::this_thread::sleep_for(2s);  // for the steps that it has left running
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, game.Describe());
  for (const WorldInfo& world : universe.worlds) {
    if (world.name != kWorld) WK_RETURN_IF_ERROR(game.DeleteWorld(world.name, "", true).status());
  }
  return absl::OkStatus();
}

absl::Status BesideCommand(const std::string& name, const std::vector<std::string>& command,
                           RemoteStore& game, Samples& samples) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  auto played = std::async(std::launch::async, [&] { return PlayBeside(name, game, samples); });
  int runs = 0;
  for (; played.wait_for(0s) != std::future_status::ready; ++runs) {
    std::vector<std::string> words = command;
    std::ranges::replace(words, std::string(kScratchPath),
                         (scratch.path() / std::to_string(runs)).string());
    WK_ASSIGN_OR_RETURN(const auto child, Child::Start(words));
    if (child->Wait().status != 0) return FailedPrecondition("{} failed", name);
  }
  samples.Add(name + "_served", runs);
  return played.get();
}

}  // namespace

absl::StatusOr<Document> Neighbours(const Options& options) {
  constexpr int kRounds = 3;
  WK_ASSIGN_OR_RETURN(const TemporaryFolder data, TemporaryFolder::Create());
  WK_ASSIGN_OR_RETURN(const auto service, ServiceProcess::Start(options.program, data.path()));
  const double idle_mib = ResidentMib(std::to_string(service.child->pid()));
  WK_RETURN_IF_ERROR(MakeWorld(options, service.address));
  WK_ASSIGN_OR_RETURN(const auto game, RemoteStore::Connect(service.address, {60s, 0s}));
  const std::map<std::string, std::vector<std::string>> commands = {
      {"verify", {options.program, "verify", "--server", service.address, "--json"}},
      {"backup",
       {options.program, "backup", "create", kScratchPath, "--server", service.address, "--json"}}};
  std::vector<std::string> kinds = {
      "stalled_readers", "plain_loads", "packed_loads",     "tall_loads", "edits", "fills",
      "uploads",         "file_checks", "idle_connections", "verify",     "backup"};
  if (!options.only.empty()) kinds = options.only;
  Samples samples;
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < kinds.size(); ++i) {
      const std::string& kind = kinds[i];
      if (i % 4 == 0) WK_RETURN_IF_ERROR(PlayBeside("alone", *game, samples));
      WK_RETURN_IF_ERROR(
          At(kind, commands.contains(kind)
                       ? BesideCommand(kind, commands.at(kind), *game, samples)
                       : BesidePest(options, kind, service.address, *game, samples)));
    }
  }
  service.child->Signal(SIGTERM);
  const double peak_mib = Mib(service.child->Wait().peak_bytes);

  Document each;
  double worst = 0;
  double uploads = 0;  // these hold the log of the engine, which all commits go through
  for (const std::string& kind : kinds) {
    for (const std::string figure : {"_commit_p99", "_load_p99"}) {
      const double ratio = samples.Ratio(kind + figure, "alone" + figure);
      each.Append(kind + figure, ratio);
      double& kept = kind == "uploads" ? uploads : worst;
      kept = std::max(kept, ratio);
    }
  }
  return samples.Report({{"terrain", TerrainName(options)},
                         {"time_unit", "milliseconds"},
                         {"idle_mib", idle_mib},
                         {"peak_mib", peak_mib},
                         {"vs_alone", each}},
                        {{"worst_p99_vs_alone", worst},
                         {"p99_beside_uploads_vs_alone", uploads},
                         {"peak_memory_vs_cap", peak_mib / (kDefaultCapMib + idle_mib)}});
}

}  // namespace worldkeep::bench
