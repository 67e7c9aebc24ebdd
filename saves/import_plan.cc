#include "saves/import_plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "chunks/names.h"
#include "codecs/inspect.h"
#include "util/errors.h"

namespace worldkeep::saves {
namespace {

absl::StatusOr<std::vector<const SaveWorld*>> ChooseWorlds(const Save& save,
                                                           const UniverseInfo& universe,
                                                           const ImportOptions& options) {
  std::vector<const SaveWorld*> chosen;
  std::vector<std::string> names;
  for (const SaveWorld& world : save.worlds) {
    names.push_back(world.name);
    if (options.world.value_or(world.name) != world.name) continue;
    if (options.known_only && ImportedFrom(world, universe) == nullptr) continue;
    WK_RETURN_IF_ERROR(world.readable);
    chosen.push_back(&world);
  }
  if (!chosen.empty()) return chosen;
  return FailedPrecondition("the save has no world \"{}\"; it has: {}", options.world.value_or(""),
                            fmt::join(names, ", "));
}

// Whether the game has played on it since it was imported. Its date spares most runs the reading.
absl::StatusOr<bool> IsUnusedMapAhead(const Save& save, const SaveWorld& source,
                                      const std::string& name, RecordStore& store) {
  WK_ASSIGN_OR_RETURN(const std::optional<Job> last, store.LastImport(name));
  if (!last || source.unused_map.empty() || save.ModifiedAt(source.unused_map) <= last->time)
    return false;
  WK_ASSIGN_OR_RETURN(auto unknown, save.HashUnusedMap(source));
  WK_RETURN_IF_ERROR(
      store.ListAll({ObjectKind::kColumn, name, {}, "", true}, [&](const Listing& page) {
        for (const ListedObject& each : page.objects) {
          const auto found = unknown.find(each.address.column);
          if (found != unknown.end() && each.imported && each.imported->content == found->second)
            unknown.erase(found);
        }
        return absl::OkStatus();
      }));
  return !unknown.empty();
}

absl::Status AddPlayedWorld(const Save& save, const SaveWorld& source, const std::string& name,
                            const UniverseInfo& universe, RecordStore& store, bool overwrite,
                            ImportPlan& plan) {
  const WorldInfo* stored = universe.FindWorld(name);
  if (stored == nullptr || stored->origin.game != save.game().name || stored->incomplete) {
    return FailedPrecondition(
        "the save has only the files of a world that plays from worldkeep, and there is no whole "
        "world \"{}\" of {} here; give its --server, or its name with --as",
        name, save.game().title);
  }
  WK_ASSIGN_OR_RETURN(const bool ahead,
                      overwrite ? false : IsUnusedMapAhead(save, source, name, store));
  if (ahead) {
    return FailedPrecondition(
        "{} has changed since the last import, and world \"{}\" lacks what was played on it. To "
        "take "
        "that in, stop the game, put the old `backend` line back and import again. Otherwise move "
        "that file away",
        source.unused_map, name);
  }
  const WorldOrigin& origin = stored->origin;
  const bool is_copy = origin.world == 0 && !origin.name.empty();
  const bool differs = source.has_own_identity && !is_copy && origin.world != source.identity;
  if (differs && origin.world != 0 && !overwrite) {
    WK_ASSIGN_OR_RETURN(const StoredObject known,
                        store.LoadOne(Address::WorldResource(name, source.identity_file)));
    if (!absl::IsNotFound(known.status)) {
      return Exists(
          "the save has the files of another world than \"{}\", by its {}; --overwrite takes them "
          "all the same",
          name, save.identified_by());
    }
  }
  plan.worlds.push_back({&source, *stored, false, false, differs});
  return absl::OkStatus();
}

absl::Status AddWorld(const Save& save, const SaveWorld& source, const std::string& name,
                      const UniverseInfo& universe, bool renamed,
                      const std::set<std::string>& taken, ImportPlan& plan) {
  const bool first = plan.worlds.empty();
  const std::string remedy =
      first ? "give it another name with --as NAME"
            : fmt::format("import it alone with --world \"{}\" --as NAME", source.name);
  if (const absl::Status bad = CheckName("world", name); !bad.ok()) {
    return Invalid("{}; {}", MessageOf(bad), remedy);
  }
  if (taken.contains(name)) {
    return Exists("the save has another world \"{}\"; choose another name", name);
  }
  const WorldInfo* stored = universe.FindWorld(name);
  if (stored == nullptr) {
    for (const WorldInfo& other : universe.worlds) {
      if (!first || renamed || other.origin.world != source.identity) continue;
      return Exists(
          "world \"{0}\" was imported as \"{1}\"; catch up with --as \"{1}\", or make a "
          "second copy with --as \"{0}\"",
          name, other.name);
    }
    const WorldOrigin origin{source.identity, 0, "", source.name, std::string(save.game().name)};
    plan.worlds.push_back({&source, {name, false, origin}, true});
    return absl::OkStatus();
  }
  if (stored->origin.world != source.identity) {
    return Exists(
        "world \"{}\" exists, and the save's \"{}\" {}; {}", name, source.name,
        source.has_own_identity
            ? fmt::format("is a different one, by the {} in its config", save.identified_by())
            : fmt::format("has no readable config with a {} to show that it is the same",
                          save.identified_by()),
        remedy);
  }
  // A first world under a new name is another server's, even if that began as a copy.
  if (!first && renamed && plan.worlds.front().is_new) {
    return Exists("world \"{}\" exists, and came with another import; {}", name, remedy);
  }
  plan.worlds.push_back({&source, *stored, false});
  return absl::OkStatus();
}

// A universe has no identity of its own, so it keeps the one that its worlds were first given.
uint64_t IdentifySave(const Save& save, const UniverseInfo& universe, bool renamed,
                      const ImportPlan& plan) {
  for (const ImportPlan::World& world : plan.worlds) {
    if (world.target.origin.save != 0) return world.target.origin.save;
  }
  for (const SaveWorld& world : save.worlds) {
    const WorldInfo* stored = renamed ? nullptr : universe.FindWorld(world.name);
    if (stored != nullptr && stored->origin.world == world.identity && stored->origin.save != 0) {
      return stored->origin.save;
    }
  }
  const ImportPlan::World& first = plan.worlds.front();
  return (ContentHash(first.target.name) ^ first.source->identity) | 1;
}

// Whether the stored world came from this very save, as its other worlds or its place show.
absl::StatusOr<bool> CameFrom(const Save& save, uint64_t place, const WorldInfo& stored,
                              const UniverseInfo& universe, RecordStore& store) {
  if (stored.origin.world == 0) return false;
  for (const SaveWorld& world : save.worlds) {
    const WorldInfo* sibling = universe.FindWorld(world.name);
    if (sibling != nullptr && sibling->origin.world == world.identity &&
        sibling->origin.save != 0 && sibling->origin.save == stored.origin.save)
      return true;
  }
  WK_ASSIGN_OR_RETURN(const std::optional<Job> last, store.LastImport(stored.name));
  return last && last->point.place == place;
}

}  // namespace

const WorldInfo* ImportedFrom(const SaveWorld& source, const UniverseInfo& universe) {
  const WorldInfo* namesake = universe.FindWorld(source.name);
  if (namesake != nullptr && namesake->origin.world == source.identity) return namesake;
  const auto found = std::ranges::find_if(universe.worlds, [&](const WorldInfo& world) {
    return world.origin.world == source.identity &&
           (world.origin.name.empty() || world.origin.name == source.name);
  });
  return found == universe.worlds.end() ? nullptr : &*found;
}

std::vector<const WorldInfo*> WorldsOfSave(const Save& save, const UniverseInfo& universe) {
  std::vector<const WorldInfo*> worlds;
  std::set<uint64_t> saves;
  for (const SaveWorld& each : save.worlds) {
    if (const WorldInfo* world = ImportedFrom(each, universe))
      saves.insert(worlds.emplace_back(world)->origin.save);
  }
  // One that has lost all of its worlds can only be the only save that there is.
  for (size_t i = 0; save.worlds.empty() && i < universe.worlds.size(); ++i)
    saves.insert(universe.worlds[i].origin.save);
  saves.erase(0);
  const std::set<const WorldInfo*> found(worlds.begin(), worlds.end());
  for (const WorldInfo& world : universe.worlds) {
    if (found.contains(&world)) continue;
    const auto is_it = [&](const SaveWorld& each) {
      return each.identity == world.origin.world || each.name == world.origin.name;
    };
    if (save.universe && saves == std::set{world.origin.save} &&
        !world.name.starts_with(kInstancePrefix) && std::ranges::none_of(save.worlds, is_it))
      worlds.push_back(&world);
  }
  return worlds;
}

absl::StatusOr<ImportPlan> PlanImport(const Save& save, RecordStore& store,
                                      const ImportOptions& options) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  ImportPlan plan;
  plan.place = ContentHash(save.place.string());
  WK_ASSIGN_OR_RETURN(const auto chosen, ChooseWorlds(save, universe, options));
  std::set<std::string> taken;  // the names in the plan
  for (const SaveWorld* source : chosen) {
    std::string name = source == chosen.front() ? options.as.value_or(source->name) : source->name;
    if (options.known_only) name = ImportedFrom(*source, universe)->name;
    if (source->only_files) {
      WK_RETURN_IF_ERROR(
          AddPlayedWorld(save, *source, name, universe, store, options.overwrite, plan));
      continue;
    }
    const absl::Status added =
        AddWorld(save, *source, name, universe, options.as.has_value(), taken, plan);
    const WorldInfo* stored = universe.FindWorld(name);
    if (added.ok()) {
      taken.insert(name);
      continue;
    }
    if (!options.mirror || stored == nullptr || stored->origin.world == source->identity)
      return added;
    WK_ASSIGN_OR_RETURN(const bool ours, CameFrom(save, plan.place, *stored, universe, store));
    if (ours && source->has_own_identity) {
      const WorldOrigin origin{source->identity, stored->origin.save, stored->origin.group,
                               source->name, std::string(save.game().name)};
      plan.worlds.push_back({source, {name, false, origin}, true, true});
      taken.insert(name);
    } else if (ours || std::ranges::any_of(plan.worlds, std::not_fn(&ImportPlan::World::is_new))) {
      plan.left_out.push_back(MessageOf(added));
    } else {
      return added;
    }
  }
  if (plan.worlds.empty()) return Exists("{}", plan.left_out.front());
  const WorldInfo& first = plan.worlds.front().target;
  const std::string last_group = first.origin.group;
  plan.group = options.group.value_or(last_group.empty() ? kDefaultGroup : last_group);
  WK_RETURN_IF_ERROR(CheckName("group", plan.group));
  if (!last_group.empty() && plan.group != last_group) {
    return FailedPrecondition(
        "the players of world \"{}\" were imported into group \"{}\", and stay there", first.name,
        last_group);
  }

  plan.save = IdentifySave(save, universe, options.as.has_value(), plan);
  for (ImportPlan::World& world : plan.worlds) {
    if (world.is_new && save.universe) {
      world.target.origin.save = plan.save;
      world.target.origin.group = plan.group;
    }
  }

  if (options.world || !save.universe || !save.universe->unreadable.empty()) return plan;
  for (const WorldInfo& stored : universe.worlds) {
    const auto is_it = [&](const SaveWorld& world) {
      // A copy of a world has its identity, so that counts only where its name in the save is not
      // known.
      return world.name == stored.name || world.name == stored.origin.name ||
             (stored.origin.name.empty() && world.identity == stored.origin.world);
    };
    if (stored.origin.save == plan.save && !taken.contains(stored.name) &&
        std::ranges::none_of(save.worlds, is_it)) {
      plan.gone_worlds.push_back(stored.name);
    }
  }
  return plan;
}

}  // namespace worldkeep::saves
