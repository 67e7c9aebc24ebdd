// Luanti's own server on the bridge and on its SQLite backend: the space that an area takes, and
// the time to generate it and to load it.
#include <csignal>

#include "bench/luanti_server.h"
#include "bench/regions.h"
#include "util/errors.h"

namespace worldkeep::bench {
namespace {

namespace fs = std::filesystem;

constexpr int kEmergeRounds = 7;

struct Played {
  Emerged emerged;
  double millis = 0;  // from the game's start until it has saved all and ended
};

absl::StatusOr<Played> Play(const fs::path& folder, const std::string& backend) {
  absl::StatusOr<Emerged> emerged;
  const double millis = Milliseconds([&] { emerged = RunLuantiServer(folder, backend); });
  WK_RETURN_IF_ERROR(emerged.status());
  return Played{*emerged, millis};
}

absl::StatusOr<Played> PlayOnSqlite(const fs::path& folder) {
  return Play(folder, "backend = sqlite3\n");
}

// Starts a service and a bridge for it, and stops them again.
absl::StatusOr<Played> PlayOnBridge(const Options& options, const fs::path& folder) {
  WK_ASSIGN_OR_RETURN(const ServiceProcess service,
                      ServiceProcess::Start(options.program, folder / "data"));
  WK_ASSIGN_OR_RETURN(const auto bridge,
                      Child::Start({options.program, "bridge", "luanti", "--world", "world",
                                    "--server", service.address, "--listen", "127.0.0.1:0"}));
  std::string backend;
  for (int lines = 0; backend.find("pgsql_connection") == std::string::npos; ++lines) {
    if (lines == 10) return FailedPrecondition("the bridge has not started");
    backend += bridge->ReadLine() + '\n';
  }
  WK_ASSIGN_OR_RETURN(const Played played, Play(folder, backend));
  for (Child* each : {bridge.get(), service.child.get()}) {
    each->Signal(SIGTERM);
    if (each->Wait().status != 0) return FailedPrecondition("the bridge or the service has failed");
  }
  return played;
}

// The data directory over the world's map.sqlite.
absl::StatusOr<double> ImportedVsSqlite(const Options& options, const fs::path& world) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  WK_RETURN_IF_ERROR(
      RunProgram(options, {"import", world, "--data", scratch.path() / "data"}).status());
  return Mib(BytesUnder(scratch.path() / "data")) / Mib(fs::file_size(world / "map.sqlite"));
}

absl::StatusOr<Document> GivenWorlds(const Options& options) {
  Document worlds;
  if (!options.saves || !fs::is_directory(*options.saves / "luanti")) return worlds;
  const fs::directory_iterator entries(*options.saves / "luanti");
  for (const fs::path& world : std::set<fs::path>(begin(entries), end(entries))) {
    if (!fs::exists(world / "map.sqlite")) continue;
    WK_ASSIGN_OR_RETURN(const double ratio, ImportedVsSqlite(options, world));
    worlds.Append(world.filename(),
                  Document{{"sqlite_mib", Mib(fs::file_size(world / "map.sqlite"))},
                           {"imported_vs_sqlite", ratio}});
  }
  return worlds;
}

// The same seed would hide land that was lost.
absl::Status AddLoad(const std::string& name, const absl::StatusOr<Played>& played,
                     Samples& samples) {
  WK_RETURN_IF_ERROR(played.status());
  const Emerged& emerged = played->emerged;
  if (emerged.generated > 0 || emerged.from_storage != emerged.blocks)
    return DataLoss("{}: of {} map blocks, {} were loaded and {} generated anew", name,
                    emerged.blocks, emerged.from_storage, emerged.generated);
  samples.Add(name + "_emerge_millis", emerged.millis);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> Luanti(const Options& options) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const fs::path theirs = scratch.path() / "sqlite";
  const fs::path ours = scratch.path() / "bridge";
  WK_RETURN_IF_ERROR(MakeFolders(ours));
  WK_ASSIGN_OR_RETURN(const Played on_sqlite, PlayOnSqlite(theirs));
  WK_ASSIGN_OR_RETURN(const Played on_bridge, PlayOnBridge(options, ours));
  const double sqlite_mib = Mib(fs::file_size(theirs / "world/map.sqlite"));
  const double played_mib = Mib(BytesUnder(ours / "data"));
  WK_ASSIGN_OR_RETURN(const double imported, ImportedVsSqlite(options, theirs / "world"));

  Samples samples;
  for (int round = 0; round < kEmergeRounds; ++round) {
    WK_RETURN_IF_ERROR(AddLoad("sqlite", PlayOnSqlite(theirs), samples));
    WK_RETURN_IF_ERROR(AddLoad("bridge", PlayOnBridge(options, ours), samples));
  }
  Document facts = {{"map_blocks", on_sqlite.emerged.blocks},
                    {"sqlite_mib", sqlite_mib},
                    {"played_mib", played_mib},
                    {"sqlite_generate_millis", on_sqlite.millis},
                    {"bridge_generate_millis", on_bridge.millis}};
  WK_ASSIGN_OR_RETURN(Document given, GivenWorlds(options));
  if (!given.empty()) facts.Append("given_worlds", std::move(given));
  return samples.Report(
      std::move(facts),
      {{"size_vs_sqlite", std::max(played_mib / sqlite_mib, imported)},
       {"played_vs_sqlite", played_mib / sqlite_mib},
       {"imported_vs_sqlite", imported},
       {"emerge_vs_sqlite", samples.Ratio("bridge_emerge_millis", "sqlite_emerge_millis")},
       {"generate_vs_sqlite", on_bridge.millis / on_sqlite.millis}});
}

}  // namespace worldkeep::bench
