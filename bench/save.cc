// Saving a change from a World, beside writing its whole column as region files do.
#include <fcntl.h>

#include <csignal>
#include <deque>
#include <random>
#include <thread>

#include "bench/players.h"
#include "bench/regions.h"
#include "storage/engines/rocksdb_engine.h"
#include "storage/universe.h"
#include "tests/support/watched_engine.h"
#include "tools/child.h"
#include "util/errors.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/chunks/world.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::bench {
namespace {

using namespace std::chrono_literals;

// Long enough for several flushes and a compaction.
constexpr auto kSavePhase = 12s;
constexpr int kSaveRounds = 3;

struct Column {
  StoredObject stored;
  Holder<ChunkStore> holder;
  std::string bson;
  size_t blob_bytes;

  BlockPos AboveGround(std::mt19937& random) const {
    const auto cell = static_cast<int>(random() % kMapCells);
    const int height = std::clamp(holder.Get<BlockChunk>()->heights[cell] + 1, 0,
                                  kStandardSections * kSectionSize - 1);
    return BlockInColumn(stored.address.column, height * kMapCells + cell);
  }
};

absl::StatusOr<std::vector<Column>> LoadColumns(RecordStore& store,
                                                const std::filesystem::path& save) {
  WK_ASSIGN_OR_RETURN(const std::vector<Region> regions, OpenRegions(save));
  std::vector<Column> columns;
  for (const Region& region : regions) {
    if (region.world != regions.front().world) break;
    for (const Region::Slot& slot : region.slots) {
      WK_ASSIGN_OR_RETURN(StoredObject stored,
                          store.LoadOne(Address::Column(region.world, slot.position)));
      WK_ASSIGN_OR_RETURN(Holder<ChunkStore> holder, stored.ToColumn(Schema::Default()));
      WK_ASSIGN_OR_RETURN(const std::string_view bson, ReadBson(region, slot));
      if (holder.Get<BlockChunk>() != nullptr)
        columns.push_back(
            {std::move(stored), std::move(holder), std::string(bson), slot.frame_bytes});
    }
  }
  if (columns.size() < kWriters) return FailedPrecondition("{} has too few columns", save.string());
  return columns;
}

// Has each writer save its own columns in turn for a phase, and returns the saves a second.
absl::StatusOr<double> RateOf(
    std::vector<Column>& columns,
    const std::function<absl::Status(int, Column&, std::mt19937&)>& save) {
  std::atomic<int> saves = 0;
  std::vector<absl::Status> statuses(kWriters);
  const auto end = Clock::now() + kSavePhase;
  const double time = Milliseconds([&] {
    std::vector<std::jthread> writers;
    writers.reserve(kWriters);
    for (int i = 0; i < kWriters; ++i) {
      writers.emplace_back([&, i] {
        std::mt19937 random(i);
        for (size_t next = i; statuses[i].ok() && Clock::now() < end; ++saves) {
          statuses[i] = save(i, columns[next], random);
          next = next + kWriters < columns.size() ? next + kWriters : i;
        }
      });
    }
  });
  for (const absl::Status& status : statuses) WK_RETURN_IF_ERROR(status);
  return 1000 * saves / time;
}

// A game server with its own connection, and a World that holds its share of the columns.
class GameServer {
 public:
  absl::Status Start(const std::string& address, const std::vector<Column>& columns, int writer) {
    WK_ASSIGN_OR_RETURN(storage_, Connect(address, Schema::Default()));
    WK_ASSIGN_OR_RETURN(world_, World::Open(*storage_, columns.front().stored.address.owner,
                                            {.lease_time = 10min}));
    std::vector<Future<Done>> loaded;
    for (size_t i = writer; i < columns.size(); i += kWriters) {
      const Area area = Area::Around(columns[i].stored.address.column, 0);
      WK_ASSIGN_OR_RETURN(tickets_.emplace_back(), world_->Hold(area));
      loaded.push_back(world_->WhenLoaded(area));
    }
    for (Future<Done>& each : loaded) WK_RETURN_IF_ERROR(world_->Await(std::move(each)).status());
    return absl::OkStatus();
  }

  absl::Status ChangeAndSave(BlockPos at) {
    WK_ASSIGN_OR_RETURN(const std::string old, world_->chunks().GetBlock(at));
    WK_RETURN_IF_ERROR(world_->SetBlock(at, old == "Rock_Gold" ? kEmpty : "Rock_Gold"));
    return world_->Await(world_->Save()).status();
  }

 private:
  std::unique_ptr<WorldStorage> storage_;
  std::unique_ptr<World> world_;
  std::vector<Ticket> tickets_;
};

class Appender {
 public:
  explicit Appender(const std::filesystem::path& path)
      : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {}
  Appender(const Appender&) = delete;
  ~Appender() { close(file_); }

  absl::Status Append(std::string_view bson) const {
    const std::string_view blob = Deflate(bson);
    const bool done = std::cmp_equal(write(file_, blob.data(), blob.size()), blob.size()) &&
                      fdatasync(file_) == 0;
    return done ? absl::OkStatus() : Unavailable("cannot append to a scratch file");
  }

 private:
  int file_;
};

absl::Status MeasureEdits(const std::vector<Column>& columns, Samples& samples) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  WK_ASSIGN_OR_RETURN(auto engine, OpenRocksDb(folder.path(), true, size_t{64} << 20));
  WK_RETURN_IF_ERROR(Universe::Initialize(*engine, 1));
  size_t bytes = 0;
  auto watched = std::make_unique<WatchedEngine>(std::move(engine));
  watched->before_write = [&bytes](const Batch& batch) {
    for (const auto& [key, value] : batch) bytes += key.size() + (value ? value->size() : 0);
    return absl::OkStatus();
  };
  WK_ASSIGN_OR_RETURN(const auto universe, Universe::Open(std::move(watched)));
  WK_RETURN_IF_ERROR(universe->CreateWorld({kWorld}, "").status());
  std::mt19937 random(1);
  for (const Column& column : columns) {
    const Address& address = column.stored.address;
    Write write{Address::Column(kWorld, address.column), {}, column.stored.records};
    WK_ASSIGN_OR_RETURN(write.read, universe->Commit({"bench", {write}}));
    write.records.clear();
    write.edit = {.cells = {{column.AboveGround(random), "Rock_Gold"}}};
    bytes = 0;
    WK_RETURN_IF_ERROR(universe->Commit({"bench", {write}, Uuid::Random()}).status());
    samples.Add("edit_bytes", static_cast<double>(bytes));
    samples.Add("edit_bytes_vs_region",
                static_cast<double>(bytes) / static_cast<double>(column.blob_bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<Document> MeasureSaving(const Options& options, const std::filesystem::path& save) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const std::string data = scratch.path() / "data";
  WK_RETURN_IF_ERROR(RunProgram(options, {"import", save, "--data", data}).status());
  WK_ASSIGN_OR_RETURN(const auto service, ServiceProcess::Start(options.program, data));
  WK_ASSIGN_OR_RETURN(const auto store, RemoteStore::Connect(service.address, {60s, 0s}));
  WK_ASSIGN_OR_RETURN(std::vector<Column> columns, LoadColumns(*store, save));
  std::array<GameServer, kWriters> games;
  std::deque<Appender> files;
  for (int i = 0; i < kWriters; ++i) {
    WK_RETURN_IF_ERROR(games[i].Start(service.address, columns, i));
    files.emplace_back(scratch.path() / std::to_string(i));
  }
  Samples samples;
  WK_RETURN_IF_ERROR(MeasureEdits(columns, samples));
  for (int round = 0; round < kSaveRounds; ++round) {
    WK_ASSIGN_OR_RETURN(const double commits,
                        RateOf(columns, [&games](int writer, Column& column, std::mt19937& random) {
                          return games[writer].ChangeAndSave(column.AboveGround(random));
                        }));
    // What the service has left to compact must not slow the other side, nor be done in its time.
    service.child->Pause();
    WK_ASSIGN_OR_RETURN(const double appends,
                        RateOf(columns, [&files](int writer, Column& column, std::mt19937&) {
                          return files[writer].Append(column.bson);
                        }));
    service.child->Signal(SIGCONT);
    samples.Add("commits_a_second", commits);
    samples.Add("appends_a_second", appends);
  }
  samples.Add("service_mib", ResidentMib(std::to_string(service.child->pid())));
  return samples.Report(
      {}, {{"commit_vs_fsync", samples.Ratio("commits_a_second", "appends_a_second")},
           {"edit_bytes_vs_region", Median(samples.by_name.at("edit_bytes_vs_region"))}});
}

}  // namespace

absl::StatusOr<Document> Save(const Options& options) {
  return OnNaturalSaves(options, {"commit_vs_fsync"}, MeasureSaving);
}

}  // namespace worldkeep::bench
