// Writers and moving views on a real service, with and without readers that have stalled.

#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "bench/players.h"
#include "bench/transport.h"
#include "tools/child.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kServers = 20;
constexpr int kViewsOfServer = 10;
constexpr int kRadius = 4;
constexpr int kStalledReaders = 8;
constexpr auto kMoveInterval = 200ms;  // of one view of each server
constexpr auto kLivePhase = 4s;
constexpr int kLiveRounds = 7;

// Threads may share it.
class Recorder {
 public:
  struct Latencies {
    std::vector<double> commits;
    std::vector<double> deliveries;
  };

  void Committed(uint64_t revision, Clock::time_point sent) {
    const std::lock_guard lock(mutex_);
    sent_[revision] = sent;
    commits_.push_back(Since(sent, Clock::now()));
  }
  void Delivered(uint64_t revision) {
    const std::lock_guard lock(mutex_);
    delivered_.emplace_back(revision, Clock::now());
  }
  void Fail(const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    status_.Update(status);
  }

  // Since the last call.
  absl::StatusOr<Latencies> Take() {
    const std::lock_guard lock(mutex_);
    WK_RETURN_IF_ERROR(status_);
    Latencies taken{std::exchange(commits_, {}), {}};
    for (const auto& [revision, time] : std::exchange(delivered_, {})) {
      if (sent_.contains(revision)) taken.deliveries.push_back(Since(sent_[revision], time));
    }
    if (taken.commits.empty() || taken.deliveries.empty())
      return FailedPrecondition("nothing was delivered");
    return taken;
  }

 private:
  std::mutex mutex_;
  std::map<uint64_t, Clock::time_point> sent_;
  std::vector<double> commits_;
  std::vector<std::pair<uint64_t, Clock::time_point>> delivered_;
  absl::Status status_;
};

// A game server's stream. It takes the records, and does not unpack them.
absl::Status Watch(RecordStore& store, int server, Recorder& recorder,
                   const std::stop_token& stop) {
  const std::unique_ptr<ViewStream> stream = store.WatchViews(stop);
  const std::jthread mover([&](const std::stop_token& halt) {
    std::mt19937 random(server);
    ViewRequest request{kWorld, std::vector<ColumnView>(kViewsOfServer, {{}, kRadius})};
    for (ColumnView& view : request.views)
      view.centre = {static_cast<int>(random() % kSide), static_cast<int>(random() % kSide)};
    for (WaitOrStop(server * kMoveInterval / kServers, halt); !halt.stop_requested();
         WaitOrStop(kMoveInterval, halt)) {
      ColumnPos& centre = request.views[request.number++ % kViewsOfServer].centre;
      int32_t& axis = random() % 2 == 0 ? centre.x : centre.z;
      axis = std::clamp(axis + (random() % 2 == 0 ? 1 : -1), 0, kSide - 1);
      stream->Move(request);
    }
  });
  while (true) {
    const absl::StatusOr<ViewBatch> batch = stream->Next();
    if (!batch.ok()) return stop.stop_requested() ? absl::OkStatus() : batch.status();
    for (const ColumnUpdate& column : batch->columns) {
      if (column.partial) recorder.Delivered(column.object.revision.number);
    }
  }
}

// The most that a watcher in any encoding receives for a block underground, at the surface or high
// in the air.
absl::StatusOr<int32_t> BlockChangeBytes(RecordStore& store, const std::string& service) {
  constexpr int kColumns = 20;
  size_t most = 0;
  int row = 0;
  for (const char* encoding : {"PACKED", "PLAIN", "COMPACT", "HYTALE", "HYTALE_ZSTD"}) {
    for (int i = 0; i < 3 * kColumns; ++i) {
      const Address address = Address::Column(kWorld, {row, i % kColumns});
      WK_ASSIGN_OR_RETURN(const StoredObject stored, store.LoadOne(address));
      WK_ASSIGN_OR_RETURN(const Holder<ChunkStore> column, stored.ToColumn(Schema::Default()));
      const int y = std::array{20, column.Get<BlockChunk>()->heights[i] + 1, 300}[i / kColumns];
      const ColumnEdit edit{
          .cells = {{BlockInColumn(address.column, y * kMapCells + i), "Rock_Ice"}}};
      WK_ASSIGN_OR_RETURN(const size_t bytes, WatchWithStubs(service, address, encoding, [&] {
                            return store.Commit({"", {{address, stored.revision, {}, {}, edit}}});
                          }));
      most = std::max(most, bytes);
    }
    ++row;
  }
  return most;
}

}  // namespace

absl::StatusOr<Document> Live(const Options& options) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  WK_ASSIGN_OR_RETURN(const auto service, ServiceProcess::Start(options.program, scratch.path()));
  WK_RETURN_IF_ERROR(MakeWorld(options, service.address));
  std::vector<std::shared_ptr<RemoteStore>> stores(kServers + kStalledReaders);
  for (auto& store : stores) {
    WK_ASSIGN_OR_RETURN(store, RemoteStore::Connect(service.address, {60s, 0s}));
  }
  WK_ASSIGN_OR_RETURN(const int32_t block_bytes,
                      BlockChangeBytes(*stores.front(), service.address));
  Recorder recorder;
  std::vector<std::jthread> threads;
  for (int i = 0; i < kServers; ++i) {
    threads.emplace_back([&, i](const std::stop_token& stop) {
      recorder.Fail(Watch(*stores[i], i, recorder, stop));
    });
    if (i >= kWriters) continue;
    threads.emplace_back([&, i](const std::stop_token& stop) {
      recorder.Fail(Play(*stores[i], i, stop, std::bind_front(&Recorder::Committed, &recorder)));
    });
  }
  std::this_thread::sleep_for(kLivePhase);

  std::map<std::string, std::map<std::string, std::vector<double>>> samples;
  for (int phase = 0; phase < 2 * kLiveRounds; ++phase) {
    // Each asks for the whole world, and reads none of it.
    std::vector<std::unique_ptr<ViewStream>> stalled(phase % 2 * kStalledReaders);
    for (size_t i = 0; i < stalled.size(); ++i) {
      stalled[i] = stores[kServers + i]->WatchViews({});
      stalled[i]->Move({kWorld, {{{kSide / 2, kSide / 2}, kSide / 2}}});
    }
    std::this_thread::sleep_for(kLivePhase / 4);
    recorder.Take().IgnoreError();
    std::this_thread::sleep_for(kLivePhase);
    WK_ASSIGN_OR_RETURN(const Recorder::Latencies taken, recorder.Take());
    auto& row = samples[stalled.empty() ? "none" : "stalled_readers"];
    row["commit_p50"].push_back(Percentile(taken.commits, 0.5));
    row["commit_p99"].push_back(Percentile(taken.commits, 0.99));
    row["to_subscriber_p50"].push_back(Percentile(taken.deliveries, 0.5));
    row["to_subscriber_p99"].push_back(Percentile(taken.deliveries, 0.99));
    row["commits_a_second"].push_back(static_cast<double>(taken.commits.size()) /
                                      Seconds(kLivePhase));
    row["deliveries_a_second"].push_back(static_cast<double>(taken.deliveries.size()) /
                                         Seconds(kLivePhase));
    row["service_mib"].push_back(ResidentMib(std::to_string(service.child->pid())));
  }
  threads.clear();

  Document result = {{"terrain", TerrainName(options)},
                     {"views", kServers * kViewsOfServer},
                     {"writers", kWriters},
                     {"latency_unit", "milliseconds"}};
  for (const auto& [condition, row] : samples) {
    Document figures;
    for (const auto& [name, values] : row) figures.Append(name, Summary(values));
    result.Append(condition, std::move(figures));
  }
  const auto ratio = [&](const char* name) {
    return Median(samples["stalled_readers"][name]) / Median(samples["none"][name]);
  };
  result.Append("ratios", Document{{"stalled_reader_p99_vs_none",
                                    std::max(ratio("commit_p99"), ratio("to_subscriber_p99"))},
                                   {"block_change_bytes", block_bytes}});
  return result;
}

}  // namespace worldkeep::bench
