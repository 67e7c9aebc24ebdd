// Finds a save in a folder or an archive, and surveys it.

#include <fmt/ranges.h>

#include <algorithm>

#include "codecs/inspect.h"
#include "hytale/exporting/world_config.h"
#include "hytale/files/live_store.h"
#include "hytale/files/save_files.h"
#include "hytale/region_file.h"
#include "hytale/save.h"
#include "saves/staged_folder.h"
#include "util/errors.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;
using saves::FileTree;
using saves::JoinPath;
using saves::kUnfinishedExport;
using saves::SaveFile;
using saves::SaveFolder;
using saves::SaveWorld;
using Kind = FileTree::Kind;

// The game moves a world there to delete it.
constexpr const char* kDeletedWorlds = "worlds-deleted";

// A server folder has a config.json too, so that alone is no sign.
bool IsWorld(const FileTree::Entries& entries) {
  return Has(entries, "chunks", Kind::kFolder) || Has(entries, "instance.bson", Kind::kFile) ||
         (Has(entries, "config.json", Kind::kFile) && !entries.contains("universe") &&
          Has(entries, "db", Kind::kFolder));
}

struct Place {
  std::string path;
  bool universe;
};

// The saves nearest to the root. A universe goes before a world, which may be a mod's template.
absl::StatusOr<std::vector<Place>> FindPlaces(const FileTree& tree) {
  constexpr int kDeepest = 4;
  std::vector<std::string> level = {""};
  std::vector<Place> places;
  for (int depth = 0; depth <= kDeepest && places.empty(); ++depth) {
    std::vector<std::string> below;
    for (const std::string& path : level) {
      const auto entries = tree.List(path);
      if (!entries.ok() && depth == 0) return entries.status();
      if (!entries.ok()) continue;
      if (Has(*entries, "universe", Kind::kFolder)) {
        places.push_back({JoinPath(path, "universe"), true});
      } else if (Has(*entries, "worlds", Kind::kFolder) || IsWorld(*entries)) {
        places.push_back({path, !IsWorld(*entries)});
      }
      for (const auto& [name, kind] : *entries) {
        if (kind == Kind::kFolder && name != "mods" && name != kUnfinishedExport &&
            name != kDeletedWorlds)
          below.push_back(JoinPath(path, name));
      }
    }
    level = std::move(below);
  }
  if (std::ranges::any_of(places, &Place::universe)) {
    std::erase_if(places, [](const Place& place) { return !place.universe; });
  }
  return places;
}

WallTime NewestRegionIn(const FileTree& tree, const std::string& universe) {
  WallTime newest;
  const std::string worlds = JoinPath(universe, "worlds");
  for (const auto& [world, kind] : tree.List(worlds).value_or(FileTree::Entries())) {
    const std::string chunks = JoinPath(JoinPath(worlds, world), "chunks");
    for (const auto& [name, file] : tree.List(chunks).value_or(FileTree::Entries()))
      newest = std::max(newest, tree.Modified(JoinPath(chunks, name)));
  }
  return newest;
}

// A server that was moved into a folder of its own leaves its old universe above that.
void AddNewerBelow(const FileTree& tree, std::vector<Place>& places) {
  if (places.size() != 1 || fs::path(places.front().path).filename() != "universe") return;
  const std::string found = places.front().path;
  const std::string around = fs::path(found).parent_path();
  for (const auto& [name, kind] : tree.List(around).value_or(FileTree::Entries())) {
    if (kind != Kind::kFolder || name == "universe" || name == "mods" || name == "backups")
      continue;
    for (const char* below : {"universe", "Server/universe"}) {
      const std::string other = JoinPath(JoinPath(around, name), below);
      if (const WallTime newest = NewestRegionIn(tree, other);
          newest != WallTime() && newest > NewestRegionIn(tree, found))
        places.push_back({other, true});
    }
  }
}

class Surveyor {
 public:
  Surveyor(Save& save, const fs::path& root, Place place)
      : save_(save), tree_(*save.tree), place_(std::move(place)) {
    std::error_code ignored;
    root_ = fs::weakly_canonical(root, ignored);
  }

  absl::Status Run() {
    std::error_code ignored;
    save_.path = place_.path;
    save_.place = place_.path.empty() ? root_ : fs::weakly_canonical(root_ / place_.path, ignored);
    if (place_.universe) {
      Walk(place_.path, "", save_.universe.emplace(), nullptr);
    } else if (!place_.path.empty()) {
      AddWorld(fs::path(place_.path).filename(), place_.path);
    } else {
      const std::string stem = saves::WithoutArchiveSuffix(root_.filename());
      AddWorld(stem.empty() ? root_.filename().string() : stem, "");
    }
    std::ranges::stable_partition(save_.worlds,
                                  [](const SaveWorld& world) { return world.name == "default"; });
    return fault_;
  }

 private:
  // `within` is the folder's path within `out`. `world` is null outside a world.
  void Walk(const std::string& folder, const std::string& within, SaveFolder& out,
            SaveWorld* world) {
    constexpr int kDeepest = 32;
    auto entries = tree_.List(folder);
    if (std::ranges::count(within, '/') > kDeepest) entries = Invalid("lies too deep in folders");
    if (!entries.ok()) return out.unreadable.push_back(MessageOf(At(folder, entries.status())));
    if (!within.empty() && IsWorldkeeps(*entries)) return;
    for (const auto& [name, kind] : *entries) {
      const std::string path = JoinPath(folder, name);
      const auto region = RegionOfFileName(name);
      // The game writes NAME.tmp, and then renames that.
      if (kind == Kind::kFolder ? world == nullptr && within.empty() && name == kDeletedWorlds
                                : name.ends_with(".tmp"))
        continue;
      if (kind == Kind::kOther) {
        out.unreadable.push_back(path + ": is a broken link, or neither a file nor a folder");
      } else if (tree_.LeadsOutward(path, place_.path)) {
        out.unreadable.push_back(path + ": is a link to what lies around the save; not followed");
      } else if (world == nullptr && within.empty() && MayBeTheServers(name)) {
        out.unreadable.push_back(path + ": may be the server's settings or credentials; not read");
      } else if (name.ends_with(".region.bin.old") &&
                 !entries->contains(name.substr(0, name.rfind('.')))) {
        out.unreadable.push_back(path + ": is a region that the game has not finished converting");
      } else if (kind == Kind::kFolder && world == nullptr && within == "worlds" &&
                 HoldsWorld(path)) {
        AddWorld(name, path);
      } else if (kind == Kind::kFolder) {
        Walk(path, JoinPath(within, name), out, world);
      } else if (world != nullptr && within == "chunks" && region) {
        world->regions[*region] = path;
      } else {
        AddFile(path, JoinPath(within, name), out);
      }
    }
  }

  // A server can be told to keep its universe in its own folder.
  bool MayBeTheServers(const std::string& name) const {
    return save_.place.filename() != "universe" && !place_.path.ends_with("universe") &&
           (name.starts_with("config.json") || name.starts_with("auth."));
  }

  bool HoldsWorld(const std::string& path) const {
    const auto entries = tree_.List(path);
    return entries.ok() && (IsWorld(*entries) || entries->contains("config.json") ||
                            entries->contains("config.json.bak") || entries->contains("db"));
  }

  static void AddFile(std::string path, std::string name, SaveFolder& out) {
    constexpr std::string_view kBackup = ".bak";
    const bool backup = name.ends_with(".json.bak");
    if (backup) {
      path.resize(path.size() - kBackup.size());
      name.resize(name.size() - kBackup.size());
    }
    SaveFile& file = out.files[name];
    file.path = std::move(path);
    (backup ? file.has_backup : file.present) = true;
  }

  // The first of those settings that can be read. Empty if there is none. One in UTF-16 fails the
  // survey, since the world would be taken for another one without its UUID.
  Document ReadFirst(const SaveWorld& world, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const auto file = world.folder.files.find(name);
      if (file == world.folder.files.end()) continue;
      auto read = ReadSaveFile(tree_, file->second);
      if (read.ok() && read->utf16)
        fault_.Update(FailedPrecondition("{}: {}", file->second.path, read->note));
      if (read.ok() && std::holds_alternative<Document>(read->content)) {
        return std::get<Document>(std::move(read->content));
      }
    }
    return {};
  }

  // Leaves the world with the store that the game would open, and no other.
  void ChooseStore(const Document& config, SaveWorld& world) {
    using Store = LiveStore::Kind;
    const bool has_rocksdb = world.folder.files.contains("db/CURRENT");
    const Document provider = ReadFirst(world, {kProviderFile});
    std::optional<LiveStore> live = LiveStore::Of(config, provider);
    // Where the record of the last move is missing, only an empty `chunks/` shows that there was
    // one.
    const bool recorded = live && live->file == std::string_view(kProviderFile);
    if (has_rocksdb && !recorded &&
        (!live || world.regions.empty() ||
         (provider.empty() && world.folder.files.contains(kProviderFile))))
      live = {Store::kRocksDb, "RocksDb", "its folder db/"};
    // The plugin takes the region files away when the world moves in. While there are any, they
    // count, whatever the game has recorded.
    if (live &&
        (live->kind == Store::kPlugin || (live->kind == Store::kRegions && WantsPlugin(config)))) {
      save_.has_plugin = true;
      live->kind = world.regions.empty() ? Store::kPlugin : Store::kRegions;
    }
    if (!live || live->kind == Store::kRegions) {
      if (!has_rocksdb) return;
      world.notes.push_back(fmt::format("{}: is a store that the game no longer opens; not read",
                                        JoinPath(world.path, "db")));
      std::erase_if(world.folder.files,
                    [](const auto& each) { return each.first.starts_with("db/"); });
    } else if (live->kind == Store::kNowhere) {
      world.writable = FailedPrecondition(
          "the game keeps no columns of world \"{}\", whose chunk storage is \"Empty\"",
          world.name);
      if (!std::exchange(world.regions, {}).empty()) {
        world.folder.unreadable.push_back(fmt::format(
            "{}: is not what the game opens, since {} names the chunk storage \"{}\"; not read",
            JoinPath(world.path, "chunks"), live->file, live->type));
      }
    } else if (live->kind == Store::kPlugin) {
      world.readable = FailedPrecondition(
          "world \"{}\" plays from worldkeep through the plugin, so its columns and the players "
          "are in the service and not in this folder. Use `export` or `backup` on that service, or "
          "choose another world with --world",
          world.name);
    } else {
      world.readable = FailedPrecondition(
          "world \"{}\" is kept in {}, by {}, and worldkeep knows only region files. In a copy of "
          "the save, set ChunkStorage.Type in its config.json to \"Hytale\", and start and stop "
          "the game, which moves the columns. Or choose another world with --world",
          world.name,
          live->kind == Store::kRocksDb ? "Hytale's RocksDB store"
                                        : fmt::format("the chunk storage \"{}\"", live->type),
          live->file);
    }
  }

  void AddWorld(const std::string& name, const std::string& path) {
    SaveWorld world;
    world.name = name;
    world.path = path;
    Walk(path, "", world.folder, &world);
    const Document config = ReadFirst(world, {"config.json", "instance.bson"});
    const Value* uuid = config.Find("UUID");
    const fs::path place = path.empty() ? root_ : root_ / path;
    const Value* seed = config.Find("Seed");
    world.has_own_identity = uuid != nullptr && !IsMadeUpUuid(*uuid);
    world.identity =
        1 | ContentHash(world.has_own_identity ? Array{*uuid, seed != nullptr ? *seed : Value()}
                                               : Array{place.string()});

    ChooseStore(config, world);
    save_.worlds.push_back(std::move(world));
  }

  Save& save_;
  const FileTree& tree_;
  Place place_;
  fs::path root_;
  absl::Status fault_;
};

}  // namespace

absl::StatusOr<Save> Save::Find(std::shared_ptr<FileTree> tree, bool may_be_empty) {
  Save save;
  save.tree = std::move(tree);
  const fs::path& path = save.tree->root();
  WK_ASSIGN_OR_RETURN(std::vector<Place> places, FindPlaces(*save.tree));
  AddNewerBelow(*save.tree, places);
  if (places.size() > 1) {
    std::vector<std::string> paths(places.size());
    std::ranges::transform(places, paths.begin(), &Place::path);
    return FailedPrecondition(
        "{} holds several saves ({}); name one, or the universe folder that holds them",
        path.string(), fmt::join(paths, ", "));
  }
  if (!places.empty()) {
    save.tree->Narrow(places.front().path, ".region.bin", kMaxRegionBytes);
    WK_RETURN_IF_ERROR(At(path.string(), Surveyor(save, path, places.front()).Run()));
  }
  if (save.worlds.empty() &&
      !(may_be_empty && save.universe && save.universe->unreadable.empty())) {
    const bool blocked = save.universe && !save.universe->unreadable.empty();
    return FailedPrecondition(
        "{} in {}: {}", kNoWorldFound, path.string(),
        blocked ? save.universe->unreadable.front()
                : "expected a server folder, a universe (with worlds/), a world (with "
                  "chunks/) or a ZIP or tar archive of one");
  }
  return save;
}

absl::StatusOr<Save> Save::Find(const fs::path& path) {
  WK_ASSIGN_OR_RETURN(auto tree, FileTree::Open(path));
  return Find(std::move(tree), false);
}

}  // namespace worldkeep::hytale
