// Finds a world in a folder or an archive, and surveys it.
#include <algorithm>

#include "codecs/inspect.h"
#include "luanti/connection.h"
#include "luanti/files/saved_column.h"
#include "luanti/files/settings.h"
#include "luanti/save.h"
#include "saves/staged_folder.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

namespace fs = std::filesystem;
using saves::FileTree;
using saves::JoinPath;

constexpr const char* kGeneratorSettings = "map_meta.txt";

// `within` is the folder's path within the world.
void Walk(const FileTree& tree, const std::string& within, saves::SaveWorld& world) {
  constexpr int kDeepest = 32;
  const std::string folder = within.empty() ? world.path : JoinPath(world.path, within);
  std::vector<std::string>& unreadable = world.folder.unreadable;
  auto entries = tree.List(folder);
  if (std::ranges::count(within, '/') > kDeepest) entries = Invalid("lies too deep in folders");
  if (!entries.ok()) return unreadable.push_back(MessageOf(At(folder, entries.status())));
  if (!within.empty() && IsWorldkeeps(*entries)) return;
  for (const auto& [name, kind] : *entries) {
    const std::string path = JoinPath(folder, name);
    // The game writes NAME.~mt, and then renames that.
    if (IsSideFile(name) || name.ends_with(".~mt") || (within.empty() && name == kMapFile))
      continue;
    if (kind == FileTree::Kind::kOther) {
      unreadable.push_back(path + ": is a broken link, or neither a file nor a folder");
    } else if (tree.LeadsOutward(path, world.path)) {
      unreadable.push_back(path + ": is a link to what lies around the world; not followed");
    } else if (kind == FileTree::Kind::kFolder) {
      Walk(tree, JoinPath(within, name), world);
    } else {
      world.folder.files[JoinPath(within, name)] = {path, true};
    }
  }
}

absl::StatusOr<std::map<std::string, std::string>> SettingsOf(const Save& save,
                                                              const saves::SaveWorld& world,
                                                              const std::string& name) {
  if (!world.folder.files.contains(name)) return std::map<std::string, std::string>();
  const saves::SaveFile& file = world.folder.files.at(name);
  WK_ASSIGN_OR_RETURN(const saves::FileContent read, save.ReadFile(file));
  const std::string_view text = std::get<Bytes>(read.content).view();
  if (text.find('\0') != std::string_view::npos)
    return FailedPrecondition("{}: is not UTF-8, which is what Luanti reads", file.path);
  return ParseSettings(text);
}

}  // namespace

std::vector<std::string> Save::WorldsIn(const FileTree& tree, int depth) {
  std::vector<std::string> worlds;
  for (std::vector<std::string> level = {""}; depth >= 0 && worlds.empty(); --depth) {
    for (const std::string& path : std::exchange(level, {})) {
      const FileTree::Entries entries = tree.List(path).value_or(FileTree::Entries());
      if (entries.contains(kWorldSettings) || entries.contains(kMapFile)) worlds.push_back(path);
      for (const auto& [name, kind] : entries) {
        if (kind == FileTree::Kind::kFolder && name != saves::kUnfinishedExport &&
            name != "worldkeep-replaced")
          level.push_back(JoinPath(path, name));
      }
    }
  }
  return worlds;
}

absl::Status Save::SurveyMap(saves::SaveWorld& world) {
  const std::string file = JoinPath(path, kMapFile);
  WK_ASSIGN_OR_RETURN(Database database, Database::Open(*tree, file));
  WK_ASSIGN_OR_RETURN(MapFile map, MapFile::Of(std::move(database)));
  std::vector<std::string> odd;
  WK_RETURN_IF_ERROR(map.List([this](MapPos block) { index_->Add(block); }, odd));
  if (!odd.empty()) {
    world.folder.unreadable.push_back(fmt::format(
        "{}: rows beyond Luanti's limits: {}; the first has the key {}", file, odd.size(), odd[0]));
  }
  for (const auto& [column, blocks] : index_->columns())
    world.regions.try_emplace(saves::RegionPos::Of(column), file);
  if (map.database().is_copy()) copy_ = std::make_shared<SharedMap>(std::move(map));
  return absl::OkStatus();
}

absl::StatusOr<Save> Save::Survey(std::shared_ptr<FileTree> tree, const std::string& path) {
  Save save;
  save.tree = std::move(tree);
  save.path = path;
  save.index_ = std::make_shared<MapIndex>();
  save.tree->Narrow(path, kMapFile, UINT64_MAX);
  std::error_code ignored;
  const fs::path& root = save.tree->root();
  save.place = fs::weakly_canonical(fs::absolute(path.empty() ? root : root / path), ignored);
  saves::SaveWorld world;
  world.path = path;
  Walk(*save.tree, "", world);
  WK_ASSIGN_OR_RETURN(auto settings, SettingsOf(save, world, kWorldSettings));
  WK_ASSIGN_OR_RETURN(auto generator, SettingsOf(save, world, kGeneratorSettings));
  world.name = save.place.filename();
  if (path.empty() && !fs::is_directory(root, ignored)) {
    const std::string stem = saves::WithoutArchiveSuffix(world.name);
    world.name = settings.contains("world_name") ? settings["world_name"]
                 : stem.empty()                  ? world.name
                                                 : stem;
  }
  world.has_own_identity = generator.contains("seed");
  world.identity =
      1 | ContentHash(Array{std::string(games::kLuanti),
                            world.has_own_identity ? generator["seed"] : save.place.string()});

  const std::string backend = settings.contains("backend") ? settings["backend"] : "sqlite3";
  const std::optional<std::string> played =
      backend == "postgresql" ? WorldOfConnection(settings["pgsql_connection"]) : std::nullopt;
  WK_ASSIGN_OR_RETURN(const FileTree::Entries entries, save.tree->List(path));
  const bool has_map = entries.contains(kMapFile);
  if (played) {
    world.name = *played;
    world.only_files = true;
    world.identity_file = kGeneratorSettings;
    if (has_map) world.unused_map = JoinPath(path, kMapFile);
    world.notes.emplace_back("its map plays from worldkeep, so only its other files are imported");
    world.writable = FailedPrecondition("the map of {} plays from worldkeep, so it needs no --into",
                                        save.place.string());
  } else if (backend != "sqlite3") {
    world.readable = FailedPrecondition(
        "{} has `backend = {}`, and worldkeep reads only map.sqlite. Run the server once with "
        "`--migrate sqlite3`, on a copy of the folder",
        JoinPath(path, kWorldSettings), Printable(backend));
  } else if (has_map) {
    world.readable = save.SurveyMap(world);
  } else {
    world.notes.push_back(
        fmt::format("there is no {}, so it has no land", JoinPath(path, kMapFile)));
  }
  save.worlds.push_back(std::move(world));
  return save;
}

}  // namespace worldkeep::luanti
