#include "worldkeep/hytale/save.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/inspect.h"
#include "worldkeep/hytale/internal/staged_folder.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;
using Kind = FileTree::Kind;

bool Has(const FileTree::Entries& entries, const char* name, Kind kind) {
  const auto found = entries.find(name);
  return found != entries.end() && found->second == kind;
}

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
        if (kind == Kind::kFolder && name != "mods" && name != kUnfinishedExport)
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

class Surveyor {
 public:
  Surveyor(Save& save, const fs::path& root, Place place)
      : save_(save), tree_(*save.tree), place_(std::move(place)) {
    std::error_code ignored;
    root_ = fs::weakly_canonical(root, ignored);
  }

  void Run() {
    std::error_code ignored;
    save_.path = place_.path;
    save_.place = place_.path.empty() ? root_ : fs::weakly_canonical(root_ / place_.path, ignored);
    if (place_.universe) {
      Walk(place_.path, "", save_.universe.emplace(), nullptr);
    } else if (!place_.path.empty()) {
      AddWorld(fs::path(place_.path).filename(), place_.path);
    } else {
      AddWorld(root_.extension() == ".zip" ? root_.stem() : root_.filename(), "");
    }
    std::ranges::stable_partition(save_.worlds,
                                  [](const SaveWorld& world) { return world.name == "default"; });
  }

 private:
  // `within` is the folder's path within `out`. `world` is null outside a world.
  void Walk(const std::string& folder, const std::string& within, SaveFolder& out,
            SaveWorld* world) {
    constexpr int kDeepest = 32;
    auto entries = tree_.List(folder);
    if (std::ranges::count(within, '/') > kDeepest) entries = Invalid("lies too deep in folders");
    if (!entries.ok()) return out.unreadable.push_back(MessageOf(At(folder, entries.status())));
    if (world != nullptr && within == "chunks") world->has_chunks_folder = true;
    for (const auto& [name, kind] : *entries) {
      const std::string path = JoinPath(folder, name);
      const auto region = RegionPos::FromFileName(name);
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

  // Empty if the world has none that can be read.
  Document ReadConfig(const SaveWorld& world) const {
    for (const char* name : {"config.json", "instance.bson"}) {
      const auto file = world.folder.files.find(name);
      if (file == world.folder.files.end()) continue;
      auto read = ReadSaveFile(tree_, file->second);
      if (read.ok() && std::holds_alternative<Document>(read->content)) {
        return std::get<Document>(std::move(read->content));
      }
    }
    return {};
  }

  void AddWorld(const std::string& name, const std::string& path) {
    SaveWorld world;
    world.name = name;
    world.path = path;
    Walk(path, "", world.folder, &world);
    const Document config = ReadConfig(world);
    const Value* uuid = config.Find("UUID");
    const fs::path place = path.empty() ? root_ : root_ / path;
    const Value* seed = config.Find("Seed");
    world.has_uuid = uuid != nullptr;
    world.identity =
        1 | ContentHash(world.has_uuid ? Array{*uuid, seed != nullptr ? *seed : Value()}
                                       : Array{place.string()});

    const auto* storage = config.Get<Document>("ChunkStorage");
    const auto* stated = storage == nullptr ? nullptr : storage->Get<std::string>("Type");
    const std::string type = stated == nullptr ? "" : *stated;
    const bool in_regions =
        (type == "Hytale" || type == "IndexedStorage") && !world.regions.empty();
    if (type == "RocksDb" || (world.folder.files.contains("db/CURRENT") && !in_regions)) {
      world.readable = Refused(
          "world \"{}\" is kept in Hytale's RocksDB store, and worldkeep reads only region files; "
          "have the game migrate a copy to ChunkStorage type \"Hytale\" first",
          name);
    }
    save_.worlds.push_back(std::move(world));
  }

  Save& save_;
  const FileTree& tree_;
  Place place_;
  fs::path root_;
};

}  // namespace

absl::StatusOr<Save> Save::Find(const fs::path& path) {
  Save save;
  WK_ASSIGN_OR_RETURN(save.tree, FileTree::Open(path));
  WK_ASSIGN_OR_RETURN(const std::vector<Place> places, FindPlaces(*save.tree));
  if (places.size() > 1) {
    std::vector<std::string> paths(places.size());
    std::ranges::transform(places, paths.begin(), &Place::path);
    return Refused("{} holds several saves ({}); name one, or the universe folder that holds them",
                   path.string(), fmt::join(paths, ", "));
  }
  if (!places.empty()) Surveyor(save, path, places.front()).Run();
  if (save.worlds.empty()) {
    const bool blocked = save.universe && !save.universe->unreadable.empty();
    return Refused("no Hytale world found in {}: {}", path.string(),
                   blocked ? save.universe->unreadable.front()
                           : "expected a server folder, a universe (with worlds/), a world (with "
                             "chunks/) or a ZIP backup");
  }
  return save;
}

WallTime Save::Modified() const {
  WallTime newest;
  const auto add_folder = [&](const SaveFolder& folder) {
    for (const auto& [name, file] : folder.files)
      newest = std::max(newest, tree->Modified(file.path));
  };
  if (universe) add_folder(*universe);
  for (const SaveWorld& world : worlds) {
    add_folder(world.folder);
    for (const auto& [region, file] : world.regions)
      newest = std::max(newest, tree->Modified(file));
  }
  return newest;
}

}  // namespace worldkeep::hytale
