// A running World: the time of a tick, of an autosave, and its memory in flight.
#include "bench/terrain.h"
#include "examples/homing.h"
#include "util/errors.h"
#include "util/files.h"
#include "worldkeep/codecs/bson.h"
#include "worldkeep/storage/open.h"

namespace worldkeep::bench {
namespace {

struct Rig {
  static absl::StatusOr<Rig> Make(const Schema& schema, WorldOptions options) {
    WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
    WK_ASSIGN_OR_RETURN(auto storage, Open(folder.path(), schema));
    WK_RETURN_IF_ERROR(storage->CreateWorld("bench").Get().status());
    WK_ASSIGN_OR_RETURN(auto world, World::Open(*storage, "bench", std::move(options)));
    return Rig{std::move(folder), std::move(storage), std::move(world), {}};
  }

  absl::Status Load(Area area) {
    WK_ASSIGN_OR_RETURN(ticket, world->Hold(area));
    return world->Await(world->WhenLoaded(area)).status();
  }

  TemporaryFolder folder;
  std::unique_ptr<WorldStorage> storage;
  std::unique_ptr<World> world;
  Ticket ticket;
};

}  // namespace

absl::StatusOr<Document> ParticleTicks() {
  constexpr int kParticles = 20'000;
  Schema schema;
  examples::Particles particles;
  WK_RETURN_IF_ERROR(particles.Setup(schema));
  WK_ASSIGN_OR_RETURN(const Rig rig, Rig::Make(schema, {}));
  World& world = *rig.world;
  WK_RETURN_IF_ERROR(particles.Start(world));
  const auto beacon = world.entities().Spawn(schema.types().transform(), schema.types().unsaved());
  WK_RETURN_IF_ERROR(particles.Emit(world, beacon, kParticles));
  std::vector<double> times(300);
  absl::Status status;
  for (double& time : times) time = Milliseconds([&] { status.Update(world.Tick()); });
  WK_RETURN_IF_ERROR(status);
  return Document{{"count", kParticles}, {"milliseconds_a_tick", Summary(times)}};
}

absl::StatusOr<Document> AutosavePause(const Options& options) {
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(const Terrain terrain, Terrain::Load(options, schema));
  WK_ASSIGN_OR_RETURN(Rig rig,
                      Rig::Make(schema, {.generator = std::bind_front(&Terrain::At, &terrain)}));
  World& world = *rig.world;
  WK_RETURN_IF_ERROR(rig.Load({{0, 0}, {31, 31}}));
  WK_RETURN_IF_ERROR(world.Await(world.Save()).status());
  Document pauses;
  for (const int changed : {16, 256, 1024}) {
    std::vector<double> times;
    for (int round = 0; round < 5; ++round) {
      for (int i = 0; i < changed; ++i) {
        const BlockPos at{i / 32 * 32, 60, i % 32 * 32};
        WK_RETURN_IF_ERROR(world.SetBlock(at, fmt::format("Rock_{}_{}", changed, round)));
      }
      WK_RETURN_IF_ERROR(world.Await(world.Save()).status());
      times.push_back(Seconds(world.stats().autosave_pause) * 1000);
    }
    pauses.Append(std::to_string(changed), Summary(times));
  }
  return Document{{"terrain", TerrainName(options)},
                  {"columns", static_cast<int32_t>(world.stats().columns)},
                  {"entities", static_cast<int32_t>(world.entities().size())},
                  {"pause_milliseconds_by_changed_columns", std::move(pauses)}};
}

absl::StatusOr<Document> Flight(const Options& options) {
  constexpr int kBudgetMib = 256;
  constexpr int kWidth = 10;
  constexpr int kLength = 10'000;
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(const Terrain terrain, Terrain::Load(options, schema));
  // Decoded afresh, so that the columns share no memory with their originals.
  const auto generate = [&](ColumnPos at) -> absl::StatusOr<Holder<ChunkStore>> {
    WK_ASSIGN_OR_RETURN(const std::string bson, ToBson(terrain.At(at).Encode()));
    WK_ASSIGN_OR_RETURN(const Document copy, FromBson(bson));
    return Holder<ChunkStore>::Decode(schema.chunks(), copy);
  };
  const double before = ResidentMib("self");
  WK_ASSIGN_OR_RETURN(Rig rig, Rig::Make(schema, {.generator = generate,
                                                  .linger = std::chrono::hours(1),
                                                  .memory_budget = size_t{kBudgetMib} << 20}));
  std::vector<double> peaks(10);
  for (int x = 0; x < kLength; x += 4) {
    WK_RETURN_IF_ERROR(rig.Load({{x - kWidth, 0}, {x + 3, kWidth - 1}}));
    WK_RETURN_IF_ERROR(rig.world->Tick());
    double& peak = peaks[x * peaks.size() / kLength];
    peak = std::max(peak, ResidentMib("self") - before);
  }
  return Document{{"terrain", TerrainName(options)},
                  {"columns", kWidth * kLength},
                  {"budget_mib", kBudgetMib},
                  {"peak_mib_in_each_tenth", Summary(peaks)},
                  {"ratios", Document{{"last_tenth_vs_second", peaks.back() / peaks[1]}}}};
}

}  // namespace worldkeep::bench
