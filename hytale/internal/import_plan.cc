#include "worldkeep/hytale/internal/import_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/inspect.h"

namespace worldkeep::hytale {
namespace {

absl::StatusOr<std::vector<const SaveWorld*>> ChooseWorlds(const Save& save,
                                                           const ImportOptions& options) {
  std::vector<const SaveWorld*> chosen;
  std::vector<std::string> names;
  for (const SaveWorld& world : save.worlds) {
    names.push_back(world.name);
    if (options.world.value_or(world.name) != world.name) continue;
    WK_RETURN_IF_ERROR(world.readable);
    chosen.push_back(&world);
  }
  if (!chosen.empty()) return chosen;
  return Refused("the save has no world \"{}\"; it has: {}", options.world.value_or(""),
                 fmt::join(names, ", "));
}

absl::Status AddWorld(const SaveWorld& source, const std::string& name,
                      const UniverseInfo& universe, bool renamed, ImportPlan& plan) {
  const bool first = plan.worlds.empty();
  const std::string remedy =
      first ? "give it another name with --as NAME"
            : fmt::format("import it alone with --world \"{}\" --as NAME", source.name);
  if (const absl::Status bad = CheckName("world", name); !bad.ok()) {
    return Invalid("{}; {}", MessageOf(bad), remedy);
  }
  if (std::ranges::any_of(plan.worlds,
                          [&](const auto& other) { return other.target.name == name; })) {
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
    plan.worlds.push_back({&source, {name, false, {source.identity, 0, "", source.name}}, true});
    return absl::OkStatus();
  }
  if (stored->origin.world != source.identity) {
    return Exists("world \"{}\" exists, and the save's \"{}\" {}; {}", name, source.name,
                  source.has_uuid
                      ? "is a different one, by the UUID and seed in its config"
                      : "has no readable config with a UUID to show that it is the same",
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

}  // namespace

absl::StatusOr<ImportPlan> PlanImport(const Save& save, const UniverseInfo& universe,
                                      const ImportOptions& options) {
  ImportPlan plan;
  WK_ASSIGN_OR_RETURN(const auto chosen, ChooseWorlds(save, options));
  for (const SaveWorld* source : chosen) {
    const std::string name = plan.worlds.empty() ? options.as.value_or(source->name) : source->name;
    WK_RETURN_IF_ERROR(AddWorld(*source, name, universe, options.as.has_value(), plan));
  }
  const WorldInfo& first = plan.worlds.front().target;
  const std::string last_group = first.origin.group;
  plan.group = options.group.value_or(last_group.empty() ? kDefaultGroup : last_group);
  WK_RETURN_IF_ERROR(CheckName("group", plan.group));
  if (!last_group.empty() && plan.group != last_group) {
    return Refused("the players of world \"{}\" were imported into group \"{}\", and stay there",
                   first.name, last_group);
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
      return world.name == stored.name || world.identity == stored.origin.world;
    };
    if (stored.origin.save == plan.save && std::ranges::none_of(save.worlds, is_it)) {
      plan.gone_worlds.push_back(stored.name);
    }
  }
  return plan;
}

}  // namespace worldkeep::hytale
