#include "bench/players.h"

#include <random>

#include "tools/child.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/files.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto kPhase = 4s;

// The scratch folders are removed by the caller, after all phases.
absl::Status RunForAPhase(const std::string& name, const std::vector<std::string>& command,
                          std::vector<TemporaryFolder>& scratch, Samples& samples,
                          Clock::time_point end) {
  while (Clock::now() < end) {
    WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
    std::vector<std::string> words = command;
    std::ranges::replace(words, std::string(kScratchPath),
                         (scratch.emplace_back(std::move(folder)).path() / "out").string());
    const auto start = Clock::now();
    WK_ASSIGN_OR_RETURN(const auto child, Child::Start(words));
    if (child->Wait().status != 0) return FailedPrecondition("{} failed", name);
    samples.Add(name + "_columns_a_second", kSide * kSide / Seconds(Clock::now() - start));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status MakeWorld(const Options& options, const std::string& address, const std::string& world,
                       int side) {
  WK_ASSIGN_OR_RETURN(const Terrain terrain, Terrain::Load(options, Schema::Default()));
  WK_ASSIGN_OR_RETURN(const auto storage, Connect(address, Schema::Default()));
  WK_RETURN_IF_ERROR(storage->CreateWorld(world).Get().status());
  for (int x = 0; x < side; ++x) {
    Changes row;
    for (int z = 0; z < side; ++z) row.PutColumn(world, {x, z}, terrain.At({x, z}), {});
    WK_RETURN_IF_ERROR(storage->Commit(std::move(row)).Get().status());
  }
  return absl::OkStatus();
}

absl::Status Play(RecordStore& store, int writer, const std::stop_token& stop,
                  const std::function<void(uint64_t revision, Clock::time_point sent)>& committed) {
  constexpr std::chrono::milliseconds kCommitInterval(100);
  std::mt19937 random(writer);
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  Revision read = universe.revision;
  for (auto next = Clock::now() + writer * kCommitInterval / kWriters;; next += kCommitInterval) {
    WaitOrStop(next - Clock::now(), stop);
    if (stop.stop_requested()) return absl::OkStatus();
    const ColumnPos at{static_cast<int>(random() % (kSide / kWriters)) * kWriters + writer,
                       static_cast<int>(random() % kSide)};
    const ColumnEdit edit{
        .cells = {{BlockInColumn(at, 40 * kMapCells + random() % kMapCells), "Rock_Gold"}}};
    const Clock::time_point sent = Clock::now();
    WK_ASSIGN_OR_RETURN(read,
                        store.Commit({"", {{Address::Column(kWorld, at), read, {}, {}, edit}}}));
    committed(read.number, sent);
  }
}

absl::Status MeasureCommits(const std::string& address, std::map<std::string, Phase> phases,
                            Samples& samples) {
  constexpr int kRounds = 7;
  std::mutex mutex;
  std::vector<double> commits;
  absl::Status failure;
  const auto take = [&] {
    const std::lock_guard lock(mutex);
    return failure.ok() && !commits.empty()
               ? absl::StatusOr<std::vector<double>>(std::exchange(commits, {}))
               : FailedPrecondition("the writers stopped: {}", MessageOf(failure));
  };
  std::vector<std::jthread> writers;
  for (int i = 0; i < kWriters; ++i) {
    WK_ASSIGN_OR_RETURN(const auto store, RemoteStore::Connect(address, {60s, 0s}));
    writers.emplace_back([&, i, store](const std::stop_token& stop) {
      const absl::Status status = Play(*store, i, stop, [&](uint64_t, Clock::time_point sent) {
        const std::lock_guard lock(mutex);
        commits.push_back(Since(sent, Clock::now()));
      });
      const std::lock_guard lock(mutex);
      failure.Update(status);
    });
  }
  phases["idle"] = [](Clock::time_point end) {
    std::this_thread::sleep_until(end);
    return absl::OkStatus();
  };
  for (int round = 0; round < kRounds; ++round) {
    for (const auto& [name, work] : phases) {
      std::this_thread::sleep_for(kPhase / 4);
      WK_RETURN_IF_ERROR(take().status());
      WK_RETURN_IF_ERROR(work(Clock::now() + kPhase));
      WK_ASSIGN_OR_RETURN(const std::vector<double> taken, take());
      const std::string when = name == "idle" ? name : "during_" + name;
      samples.Add("commit_p50_" + when, Percentile(taken, 0.5));
      samples.Add("commit_p99_" + when, Percentile(taken, 0.99));
    }
  }
  return absl::OkStatus();
}

absl::Status MeasureCommits(const Options& options,
                            const std::map<std::string, std::vector<std::string>>& commands,
                            Samples& samples) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder data, TemporaryFolder::Create());
  WK_ASSIGN_OR_RETURN(const auto service, ServiceProcess::Start(options.program, data.path()));
  WK_RETURN_IF_ERROR(MakeWorld(options, service.address));
  std::vector<TemporaryFolder> scratch;
  std::map<std::string, Phase> phases;
  for (auto [name, command] : commands) {
    command.insert(command.begin(), options.program);
    command.insert(command.end(), {"--server", service.address, "--json"});
    phases[name] =
        std::bind_front(RunForAPhase, name, command, std::ref(scratch), std::ref(samples));
  }
  return MeasureCommits(service.address, std::move(phases), samples);
}

}  // namespace worldkeep::bench
