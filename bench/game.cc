// A game of real size on a service: loading, ticking and saving a World full of wandering mobs.
#include <linux/tcp.h>
#include <netinet/in.h>

#include <cmath>
#include <numbers>
#include <random>

#include "bench/players.h"
#include "tools/child.h"
#include "util/backoff.h"
#include "util/errors.h"
#include "util/files.h"
#include "worldkeep/chunks/world.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::bench {
namespace {

using namespace std::chrono_literals;

constexpr Area kPasture{{0, 0}, {63, 49}};
constexpr int kPastureColumns = 3200;
// Beside the pasture, for a view that travels along it.
constexpr int kRoadRadius = 6;
constexpr int kRoadZ = 57;
constexpr auto kTickTime = std::chrono::nanoseconds(1s) / 30;

struct Wanders {};

// By all TCP connections of this process.
uint64_t BytesSent() {
  uint64_t sent = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    tcp_info info{};
    socklen_t size = sizeof info;
    if (getsockopt(std::stoi(entry.path().filename()), IPPROTO_TCP, TCP_INFO, &info, &size) == 0)
      sent += info.tcpi_bytes_sent;
  }
  return sent;
}

class Pasture {
 public:
  absl::Status Make(const Options& options, const std::string& address) {
    WK_ASSIGN_OR_RETURN(wanders_, schema_.entities().Register("Wanders", BuilderCodec<Wanders>()));
    WK_ASSIGN_OR_RETURN(const Terrain terrain, Terrain::Load(options, schema_));
    WK_ASSIGN_OR_RETURN(storage_, Connect(address, schema_));
    WK_ASSIGN_OR_RETURN(records_, RemoteStore::Connect(address, {60s, 0s}));
    WK_RETURN_IF_ERROR(storage_->CreateWorld(kWorld).Get().status());
    for (int x = 0; x < kSide; ++x) {
      Changes row;
      for (int z = 0; z < kSide; ++z) row.PutColumn(kWorld, {x, z}, Stocked(terrain, {x, z}), {});
      WK_RETURN_IF_ERROR(storage_->Commit(std::move(row)).Get().status());
    }
    return absl::OkStatus();
  }

  // The holders are kept to the end, as a World keeps them.
  absl::Status Fetch(Samples& samples) {
    std::vector<absl::StatusOr<Holder<ChunkStore>>> columns;
    const auto keep = [&](ColumnPos, auto column) { columns.push_back(std::move(column)); };
    const auto start = Clock::now();
    WK_RETURN_IF_ERROR(storage_->LoadArea(kWorld, kPasture, keep).Get().status());
    samples.Add("fetch_columns_a_second", kPastureColumns / Seconds(Clock::now() - start));
    for (const auto& column : columns) WK_RETURN_IF_ERROR(column.status());
    return absl::OkStatus();
  }

  absl::Status Load(Samples& samples) {
    WK_ASSIGN_OR_RETURN(world_, World::Open(*storage_, kWorld));
    AddSystems();
    const auto start = next_tick_ = Clock::now();
    WK_ASSIGN_OR_RETURN(ticket_, world_->Hold(kPasture));
    Future<Done> loaded = world_->WhenLoaded(kPasture);
    while (!loaded.ready()) WK_RETURN_IF_ERROR(Tick(loading_ticks_));
    samples.Add("world_columns_a_second", kPastureColumns / Seconds(Clock::now() - start));
    return loaded.Get().status();
  }

  // Returns the age of the oldest change that a reader has found missing, in seconds.
  absl::StatusOr<double> Play() {
    WK_RETURN_IF_ERROR(Tick(playing_ticks_));
    const auto start = Clock::now();
    absl::StatusOr<double> oldest = 0;
    std::jthread reader([&](const std::stop_token& stop) {
      std::mt19937 random(1);
      for (; oldest.ok() && !stop.stop_requested(); WaitOrStop(100ms, stop)) {
        const ColumnPos corner{static_cast<int>(random() % 63), static_cast<int>(random() % 49)};
        const auto age = UnsavedAge({corner, {corner.x + 1, corner.z + 1}}, start, {});
        oldest = age.ok() ? std::max(*oldest, *age) : age;
      }
    });
    for (int tick = 0; Clock::now() - start < 2min; ++tick) {
      const int x = kRoadRadius + std::abs(tick / 30 % 100 - 50);
      WK_ASSIGN_OR_RETURN(traveller_, world_->Hold(Area::Around({x, kRoadZ}, kRoadRadius)));
      WK_RETURN_IF_ERROR(Tick(playing_ticks_));
    }
    reader = {};
    WK_RETURN_IF_ERROR(oldest.status());
    WK_ASSIGN_OR_RETURN(const double at_the_end, UnsavedAge(kPasture, start, Clock::now()));
    return std::max(*oldest, at_the_end);
  }

  absl::Status SaveMoves(Samples& samples) {
    WK_RETURN_IF_ERROR(world_->Await(world_->Save()).status());
    WK_ASSIGN_OR_RETURN(const std::set<std::string> before, EntityRecords());
    growing_ = false;
    for (int tick = 0; tick < 290; ++tick) WK_RETURN_IF_ERROR(world_->Tick());
    const uint64_t sent = BytesSent();
    const auto start = Clock::now();
    WK_RETURN_IF_ERROR(world_->Await(world_->Save()).status());
    samples.Add("save_milliseconds", Since(start, Clock::now()));
    samples.Add("sent_mib", Mib(BytesSent() - sent));
    samples.Add("autosave_pause_milliseconds", Seconds(world_->stats().autosave_pause) * 1000);
    WK_ASSIGN_OR_RETURN(const std::set<std::string> after, EntityRecords());
    uint64_t changed = 0;
    for (const std::string& record : after) changed += before.contains(record) ? 0 : record.size();
    samples.Add("changed_entity_records_mib", Mib(changed));
    return absl::OkStatus();
  }

  absl::Status Close() { return std::exchange(world_, nullptr)->Close(); }

  Document Facts() const {
    const auto of = [](const std::vector<double>& ticks) {
      return Document{{"count", static_cast<int32_t>(ticks.size())},
                      {"p50", Percentile(ticks, 0.5)},
                      {"p99", Percentile(ticks, 0.99)},
                      {"max", Percentile(ticks, 1)}};
    };
    return {{"columns", static_cast<int32_t>(world_->stats().columns)},
            {"entities", static_cast<int32_t>(world_->entities().size())},
            {"crop_ticks", static_cast<int32_t>(crop_ticks_)},
            {"tick_milliseconds_while_all_loads", of(loading_ticks_)},
            {"tick_milliseconds_in_play", of(playing_ticks_)}};
  }

  double TickP99() const {
    std::vector<double> all = loading_ticks_;
    all.insert(all.end(), playing_ticks_.begin(), playing_ticks_.end());
    return Percentile(std::move(all), 0.99);
  }

 private:
  // With three mobs, and a crop that ticks.
  Holder<ChunkStore> Stocked(const Terrain& terrain, ColumnPos at) {
    Holder<ChunkStore> column = terrain.At(at);
    const BlockPos crop{at.x * kSectionSize, 100, at.z * kSectionSize};
    BlockSection& section = *column.Get<ChunkColumn>()->sections.at(3).Get<BlockSection>();
    section.blocks.Set(IndexInSection(0, crop.y, 0), "Plant_Crop_Wheat_Block");
    section.ticking.Set(IndexInSection(0, crop.y, 0), true);
    std::uniform_real_distribution<> within(0, kSectionSize);
    for (int i = 0; i < 3 && kPasture.Contains(at); ++i) {
      column.Get<EntityChunk>()->entities.emplace_back(
          schema_.types().transform({{crop.x + within(random_), 120, crop.z + within(random_)},
                                     {.yaw = within(random_)}}),
          schema_.types().uuid({Uuid::Random()}), wanders_());
    }
    return column;
  }

  // Each mob walks two blocks a second, and has the time of its last step as its roll.
  void AddSystems() {
    auto mobs = world_->entities().Select(Mutable(schema_.types().transform)).Where(wanders_);
    world_->schedule().Add("Wander", [mobs](const Step& step) mutable {
      const double now = Seconds(Clock::now().time_since_epoch());
      mobs.ForEach([&](Transform& mob) {
        const double x = mob.position.x + 2 * step.dt * std::cos(mob.rotation.yaw);
        const double z = mob.position.z + 2 * step.dt * std::sin(mob.rotation.yaw);
        const bool inside = x > 0 && z > 0 && x < 64 * kSectionSize && z < 50 * kSectionSize;
        if (inside) mob.position = {x, mob.position.y, z};
        mob.rotation = {0, mob.rotation.yaw + (inside ? 0.001 : std::numbers::pi / 2), now};
      });
    });
    world_->schedule().Add("Crops", [this](const Step&) {
      ChunkStore& chunks = world_->chunks();
      chunks.ForEachTicking({.blocks = "Plant_Crop_*"}, [&](BlockPos at, std::string_view name) {
        ++crop_ticks_;
        if (!growing_ || random_() % 1800 != 0) return BlockTickStrategy::kContinue;
        const bool ripe = name == "Plant_Crop_Wheat_Block";
        status_.Update(
            chunks.SetBlock(at, ripe ? "Plant_Crop_Corn_Block" : "Plant_Crop_Wheat_Block"));
        return BlockTickStrategy::kContinue;
      });
    });
  }

  absl::Status Tick(std::vector<double>& times) {
    std::this_thread::sleep_until(next_tick_);
    next_tick_ = std::max(next_tick_ + kTickTime, Clock::now());
    times.push_back(Milliseconds([this] { status_.Update(world_->Tick()); }));
    return status_;
  }

  // Every mob has changed in every tick since `start`, so the next step after a stored one is
  // unsaved. The age counts to `now`, or else to when each column has been read.
  absl::StatusOr<double> UnsavedAge(Area area, Clock::time_point start,
                                    std::optional<Clock::time_point> now) {
    absl::Status status;
    double oldest = 0;
    const auto look = [&](ColumnPos, const absl::StatusOr<Holder<ChunkStore>>& column) {
      status.Update(column.status());
      if (!column.ok()) return;
      for (const Holder<EntityStore>& entity : column->Get<EntityChunk>()->entities) {
        if (entity.Get(wanders_) == nullptr) continue;
        const double stored =
            std::max(entity.Get<Transform>()->rotation.roll, Seconds(start.time_since_epoch()));
        oldest = std::max(oldest, Seconds(now.value_or(Clock::now()).time_since_epoch()) - stored);
      }
    };
    WK_RETURN_IF_ERROR(storage_->LoadArea(kWorld, area, look).Get().status());
    WK_RETURN_IF_ERROR(status);
    return oldest;
  }

  absl::StatusOr<std::set<std::string>> EntityRecords() const {
    std::set<std::string> found;
    const auto take = [&found](const StoredObject& column) {
      for (const Record& record : column.records) {
        if (record.of_entities()) found.insert(record.payload);
      }
      return column.status;
    };
    WK_RETURN_IF_ERROR(records_->Load(AreaSelection{kWorld, kPasture}, {}, take).status());
    return found;
  }

  Schema schema_;
  ComponentType<EntityStore, Wanders> wanders_;
  std::mt19937 random_{1};
  std::unique_ptr<WorldStorage> storage_;
  std::shared_ptr<RecordStore> records_;
  absl::Status status_;
  bool growing_ = true;
  int64_t crop_ticks_ = 0;
  Clock::time_point next_tick_;
  std::vector<double> loading_ticks_;
  std::vector<double> playing_ticks_;
  std::unique_ptr<World> world_;
  Ticket ticket_;
  Ticket traveller_;
};

}  // namespace

absl::StatusOr<Document> Game(const Options& options) {
  constexpr int kRounds = 3;
  WK_ASSIGN_OR_RETURN(const TemporaryFolder data, TemporaryFolder::Create());
  WK_ASSIGN_OR_RETURN(const auto service, ServiceProcess::Start(options.program, data.path()));
  Pasture pasture;
  WK_RETURN_IF_ERROR(pasture.Make(options, service.address));
  Samples samples;
  for (int round = 0; round < kRounds; ++round) {
    if (round > 0) WK_RETURN_IF_ERROR(pasture.Close());
    WK_RETURN_IF_ERROR(pasture.Fetch(samples));
    WK_RETURN_IF_ERROR(pasture.Load(samples));
  }
  WK_ASSIGN_OR_RETURN(const double oldest, pasture.Play());
  Document facts = pasture.Facts();
  facts.Append("terrain", TerrainName(options));
  facts.Append("oldest_unsaved_seconds", oldest);
  for (int round = 0; round < kRounds; ++round) WK_RETURN_IF_ERROR(pasture.SaveMoves(samples));
  WK_RETURN_IF_ERROR(pasture.Close());
  WK_ASSIGN_OR_RETURN(Document border, AcrossABorder(service.address));
  facts.Append("border", std::move(border));
  return samples.Report(
      std::move(facts),
      {{"unsaved_age_vs_interval", oldest / Seconds(WorldOptions().autosave_interval)},
       {"world_load_vs_fetch", samples.Ratio("world_columns_a_second", "fetch_columns_a_second")},
       {"tick_p99_vs_budget", pasture.TickP99() / 33},
       {"saved_bytes_vs_entities", samples.Ratio("sent_mib", "changed_entity_records_mib")}});
}

}  // namespace worldkeep::bench
