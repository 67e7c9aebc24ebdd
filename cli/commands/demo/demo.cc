// Uses the service as a game server would: over a socket, through WorldStorage.
#include <map>

#include "chunks/sample_terrain.h"
#include "cli/commands/commands.h"
#include "cli/commands/demo/village.h"
#include "cli/commands/inspect/totals.h"
#include "cli/commands/service/console.h"
#include "cli/commands/service/listen.h"
#include "util/files.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::cli {
namespace {

constexpr const char* kWorld = "demo";
constexpr uint64_t kSeed = 11;
constexpr Area kArea = Area::Around({0, 0}, 3);
constexpr Uuid kPlayer{0xde30de30de304e30, 0x8e30de30de30de30};
constexpr const char* kBrick = "Rock_Stone_Brick";
constexpr int kTowerHeight = 12;

struct DemoFlags : CommonFlags {
  bool console = false;
  std::optional<std::string> listen;
};

struct Backpack {
  int bricks = 64;
};

using Columns = std::map<ColumnPos, Holder<ChunkStore>>;

absl::StatusOr<Revision> Generate(WorldStorage& storage, const Schema& schema) {
  WK_RETURN_IF_ERROR(storage.CreateWorld(kWorld).Get().status());
  Changes terrain;
  for (int32_t x = kArea.min.x; x <= kArea.max.x; ++x) {
    for (int32_t z = kArea.min.z; z <= kArea.max.z; ++z) {
      terrain.PutColumn(kWorld, {x, z}, SampleColumn(schema, {x, z}, kSeed), {});
    }
  }
  return storage.Commit(std::move(terrain)).Get();
}

// The tower and the emptier backpack are one commit, so no crash can leave both tower and bricks.
absl::StatusOr<Revision> BuildTower(WorldStorage& storage, const Schema& schema,
                                    ComponentType<EntityStore, Backpack> backpack) {
  WK_ASSIGN_OR_RETURN(Holder<ChunkStore> column, storage.LoadColumn(kWorld, {0, 0}).Get());
  Holder<EntityStore> player;
  player.Put(schema.types().uuid, {kPlayer});
  int y = column.Get<BlockChunk>()->heights[IndexInMap(0, 0)];
  for (int i = 0; i < kTowerHeight; ++i) {
    WK_RETURN_IF_ERROR(SetBlock(schema, column, {0, ++y, 0}, kBrick));
    --player.Ensure(backpack)->bricks;
  }
  player.Put(schema.types().transform, {{0.5, y + 1.0, 0.5}, {}});
  Changes changes;
  changes.PutColumn(kWorld, {0, 0}, column, RevisionOf(column))
      .PutPlayer(kPlayer, player, {}, kWorld);
  return storage.Commit(std::move(changes)).Get();
}

absl::StatusOr<Columns> LoadAll(WorldStorage& storage) {
  Columns columns;
  absl::Status status;
  const auto keep = [&](ColumnPos position, absl::StatusOr<Holder<ChunkStore>> column) {
    status.Update(column.status());
    if (column.ok()) columns[position] = *std::move(column);
  };
  status.Update(storage.LoadArea(kWorld, kArea, keep).Get().status());
  WK_RETURN_IF_ERROR(status);
  return columns;
}

absl::StatusOr<char> SymbolAt(const Columns& columns, int32_t x, int32_t z) {
  const Holder<ChunkStore>& column = columns.at(ColumnOf({x, 0, z}));
  const int height = column.Get<BlockChunk>()->heights[IndexInMap(x, z)];
  WK_ASSIGN_OR_RETURN(const Cell top, ReadCell(column, {x, height, z}));
  if (top.block == kBrick) return '@';
  if (height < kSampleSeaLevel) return '~';
  if (top.block == "Soil_Sand") return '.';
  if (top.block != "Soil_Grass") return '*';
  return height > kSampleSeaLevel + 18 ? '^' : ',';
}

absl::Status DrawMap(const Columns& columns, std::vector<std::string>& lines) {
  for (int32_t z = -88; z < 128; z += 11) {
    std::string& line = lines.emplace_back("  ");
    for (int32_t x = -96; x < 128; x += 3) {
      WK_ASSIGN_OR_RETURN(line.append(" ").back(), SymbolAt(columns, x, z));
    }
  }
  lines.emplace_back("  ~ water   . sand   , grass   ^ hills   * trees   @ the tower");
  return absl::OkStatus();
}

absl::StatusOr<CommandResult> Play(const std::string& address) {
  Schema schema;
  WK_ASSIGN_OR_RETURN(
      const auto backpack,
      schema.entities().Register(
          "Backpack", BuilderCodec<Backpack>().Field("Bricks", &Backpack::bricks, AtLeast(0))));
  WK_ASSIGN_OR_RETURN(const auto first, Connect(address, schema, {.author = "demo server A"}));
  WK_ASSIGN_OR_RETURN(const auto second, Connect(address, schema, {.author = "demo server B"}));

  WK_ASSIGN_OR_RETURN(const Revision generated, Generate(*first, schema));
  WK_ASSIGN_OR_RETURN(const auto stale, second->LoadColumn(kWorld, {0, 0}).Get());
  WK_ASSIGN_OR_RETURN(const Revision built, BuildTower(*first, schema, backpack));
  const absl::Status refusal =
      second->Commit(Changes().PutColumn(kWorld, {0, 0}, stale, RevisionOf(stale))).Get().status();
  if (!absl::IsAborted(refusal)) return absl::InternalError("a stale commit was not refused");
  WK_ASSIGN_OR_RETURN(const Columns columns, LoadAll(*second));
  WK_ASSIGN_OR_RETURN(const auto player, second->LoadPlayer(kPlayer, kWorld).Get());
  const int bricks = player.Get<Backpack>()->bricks;

  CommandResult result{
      {{"world", kWorld}, {"revision", Count(built.number)}, {"bricks_left", bricks}},
      {fmt::format("Two game servers, A and B, connect to a service on {}.", address),
       fmt::format("A generates {} and commits them: revision {}.",
                   Plural(columns.size(), "column"), generated.number),
       fmt::format("A's player builds a tower of {} bricks. Tower and backpack are one commit: "
                   "revision {}.",
                   kTowerHeight, built.number),
       "B tries to save its older copy of that column, and is refused:", "  " + MessageOf(refusal),
       fmt::format("B streams the world, nearest first, and finds the tower, and {} bricks in the "
                   "backpack.",
                   bricks),
       ""}};
  WK_RETURN_IF_ERROR(DrawMap(columns, result.lines));
  Totals totals;
  for (const auto& [position, column] : columns)
    totals.Add(Address::Column(kWorld, position), column);
  Rows rows = {{"", ""}};
  totals.Describe(result, rows);
  for (const std::string& line : Aligned(rows)) result.lines.push_back(line);
  return result;
}

absl::StatusOr<CommandResult> ShowVillage(const DemoFlags& flags, const Target& target) {
  const StopSignals signals;
  const ConsoleFlags site{flags.listen.value_or(kConsoleAddress), {}};
  WK_RETURN_IF_ERROR(CheckExposure(site, false));
  WK_ASSIGN_OR_RETURN(const std::string query, MakeVillage(target));
  return RunConsoleOf({target, flags.json}, site, nullptr, query, signals.token());
}

absl::StatusOr<CommandResult> RunDemo(const DemoFlags& flags) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  Target target = flags.target;
  target.data = target.data.value_or(scratch.path());
  if (flags.console) return ShowVillage(flags, target);
  WK_ASSIGN_OR_RETURN(const Session session, Session::Serve(target, "127.0.0.1:0"));
  WK_ASSIGN_OR_RETURN(CommandResult result, Play(session.address()));
  result.lines.emplace_back();
  result.lines.push_back(
      flags.target.data
          ? fmt::format("Next: worldkeep stats --blocks --data {}", target.directory())
          : "The world is thrown away now. To keep it: worldkeep demo --data DIR");
  return result;
}

}  // namespace

void DeclareDemo(const Command& program) {
  auto [command, flags] = program.Add(
      "demo", RunDemo, "Make a small world, serve it and play on it; only --data keeps it",
      "demo --data my-demo");
  command
      .Flag("--console", flags.console,
            "Make a village with a week of history, and show it in the web console")
      .Text("--listen", "HOST:PORT", flags.listen,
            "With --console: where to listen (default 127.0.0.1:7451)")
      .Needs([&flags] { return IsHostAndPort(flags.listen) && (flags.console || !flags.listen); },
             "--listen takes HOST:PORT, and goes with --console")
      .Needs([&flags] { return !flags.target.server && !flags.target.engine; },
             "this command runs a service of its own; it takes no --server and no --engine");
}

}  // namespace worldkeep::cli
