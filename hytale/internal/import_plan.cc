#include "worldkeep/hytale/internal/import_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/codecs/internal/errors.h"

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
                      const UniverseInfo& universe, ImportPlan& plan) {
  const std::string remedy =
      plan.worlds.empty()
          ? "give it another name with --as NAME"
          : fmt::format("import it alone with --world \"{}\" --as NAME", source.name);
  if (const absl::Status bad = CheckName("world", name); !bad.ok()) {
    return Invalid("{}; {}", MessageOf(bad), remedy);
  }
  const WorldInfo* stored = universe.FindWorld(name);
  if (stored != nullptr && stored->origin.world != source.identity) {
    return Exists(
        "world \"{}\" exists, and is a different world from the save's \"{}\" (by the UUID "
        "in its config); {}",
        name, source.name, remedy);
  }
  if (std::ranges::any_of(plan.worlds,
                          [&](const auto& other) { return other.target.name == name; })) {
    return Exists("the save has another world \"{}\"; choose another name", name);
  }
  plan.worlds.push_back(
      {&source, stored != nullptr ? *stored : WorldInfo{name, false, {source.identity, 0, ""}},
       stored == nullptr});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ImportPlan> PlanImport(const Save& save, const UniverseInfo& universe,
                                      const ImportOptions& options) {
  ImportPlan plan;
  WK_ASSIGN_OR_RETURN(const auto chosen, ChooseWorlds(save, options));
  for (const SaveWorld* source : chosen) {
    const std::string name = plan.worlds.empty() ? options.as.value_or(source->name) : source->name;
    WK_RETURN_IF_ERROR(AddWorld(*source, name, universe, plan));
  }
  const std::string last_group = plan.worlds.front().target.origin.group;
  plan.group = options.group.value_or(last_group.empty() ? kDefaultGroup : last_group);
  WK_RETURN_IF_ERROR(CheckName("group", plan.group));

  // A universe has no identity of its own, so it goes by that of its first world. Any of its worlds
  // may have been the first at an earlier import.
  plan.save = save.worlds.front().identity;
  for (const SaveWorld& world : save.worlds) plan.own_saves.insert(world.identity);
  for (ImportPlan::World& world : plan.worlds) {
    if (!world.is_new) continue;
    world.target.origin.save = save.universe ? plan.save : 0;
    world.target.origin.group = plan.group;
  }

  if (options.world || !save.universe || !save.universe->unreadable.empty()) return plan;
  for (const WorldInfo& world : universe.worlds) {
    if (plan.own_saves.contains(world.origin.save) &&
        !plan.own_saves.contains(world.origin.world) &&
        std::ranges::find(save.worlds, world.name, &SaveWorld::name) == save.worlds.end()) {
      plan.gone_worlds.push_back(world.name);
    }
  }
  return plan;
}

}  // namespace worldkeep::hytale
