// Poison, through a damage pipeline of four groups: gather, filter, apply and inspect. One system
// owns Health; every other emits or adjusts change entities.
#include "example.h"
#include "worldkeep/ecs/change_entities.h"
#include "worldkeep/storage/open.h"

namespace worldkeep::examples {
namespace {

using Entity = Ref<EntityStore>;
using Target = ChangeTarget<EntityStore>;

struct Health {
  std::string name;
  int points = 20;
};

struct Armor {
  int blocks = 2;
};

struct Damage {
  int amount = 0;
};

struct Poison {
  int damage = 5;
  int doses = 4;
};

class Combat final : public Plugin {
 public:
  PluginManifest manifest() const override { return {"Combat"}; }

  absl::Status Setup(Schema& schema) override {
    Registry<EntityStore>& registry = schema.entities();
    WK_ASSIGN_OR_RETURN(
        health,
        registry.Register(
            "Health",
            BuilderCodec<Health>().Field("Name", &Health::name).Field("Points", &Health::points)));
    WK_ASSIGN_OR_RETURN(
        armor, registry.Register("Armor", BuilderCodec<Armor>().Field("Blocks", &Armor::blocks)));
    WK_ASSIGN_OR_RETURN(damage, registry.RegisterTransient<Damage>("Damage"));
    return absl::OkStatus();
  }

  absl::Status Start(World& world) override {
    EntityStore& entities = world.entities();
    Schedule& schedule = world.schedule();
    schedule.AddGroup("Gather");
    schedule.AddGroup("Filter").After("Gather");
    schedule.AddGroup("Apply").After("Filter");
    schedule.AddGroup("Inspect").After("Apply");

    const auto soften = [&, this](const Step&, const Target& hit, Damage& dealt) {
      const Armor* worn = entities.Get(hit.target, armor);
      if (worn != nullptr) dealt.amount = std::max(dealt.amount - worn->blocks, 0);
    };
    schedule.Add("Armor", entities.Select(Target::Type(), Mutable(damage)), soften)
        .InGroup("Filter");

    const auto hurt = [&, this](const Step&, const Target& hit, const Damage& dealt) {
      if (Health* victim = entities.Edit(hit.target, health)) victim->points -= dealt.amount;
    };
    schedule.Add("Hurt", entities.Select(Target::Type(), damage), hurt)
        .InGroup("Apply")
        .Owns(health);

    const auto report = [&, this](const Target& hit, const Damage& dealt) {
      const Health& victim = *entities.Get(hit.target, health);
      std::cout << victim.name << " takes " << dealt.amount << " and has " << victim.points << '\n';
      if (victim.points <= 0) entities.commands().RemoveEntity(hit.target, RemoveReason::kRemove);
    };
    schedule
        .Add("Report", [&, report, this](const Step&) { DrainChanges(entities, damage, report); })
        .InGroup("Inspect");
    return absl::OkStatus();
  }

  ComponentType<EntityStore, Health> health;
  ComponentType<EntityStore, Armor> armor;
  ComponentType<EntityStore, Damage> damage;
};

class Poisons final : public Plugin {
 public:
  explicit Poisons(const Combat& combat) : combat_(combat) {}

  PluginManifest manifest() const override { return {"Poisons", {"Combat"}}; }

  absl::Status Setup(Schema& schema) override {
    WK_ASSIGN_OR_RETURN(poison, schema.entities().Register(
                                    "Poison", BuilderCodec<Poison>()
                                                  .Field("Damage", &Poison::damage, AtLeast(0))
                                                  .Field("Doses", &Poison::doses, AtLeast(1))));
    return absl::OkStatus();
  }

  absl::Status Start(World& world) override {
    EntityStore& entities = world.entities();
    const auto dose = [&, this](const Step&, Entity victim, Poison& left) {
      EmitChange(entities, victim, combat_.damage({left.damage}));
      if (--left.doses == 0) entities.Remove(victim, poison);
    };
    world.schedule()
        .Add("Poison", entities.Select(Mutable(poison)).Where(combat_.health), dose)
        .InGroup("Gather")
        .Every(std::chrono::seconds(1));

    const auto wore_off = [&, this](Entity ref, const Poison&) {
      std::cout << "the poison in " << entities.Get(ref, combat_.health)->name << " is spent\n";
    };
    entities.AddRefChangeSystem(poison, {.query = combat_.health, .removed = wore_off});
    return absl::OkStatus();
  }

  ComponentType<EntityStore, Poison> poison;

 private:
  const Combat& combat_;
};

absl::Status Run(Arguments arguments) {
  Schema schema;
  Plugins plugins;
  const Combat& combat = plugins.Add<Combat>();
  const Poisons& poisons = plugins.Add<Poisons>(combat);
  WK_RETURN_IF_ERROR(plugins.Setup(schema));
  WK_ASSIGN_OR_RETURN(const auto storage, Open(arguments[0], schema));
  WK_ASSIGN_OR_RETURN(const auto world, World::Open(*storage, "arena", FlatWorld(schema)));
  WK_RETURN_IF_ERROR(plugins.Start(*world));

  const Area arena = Area::Around({0, 0}, 0);
  WK_ASSIGN_OR_RETURN(const Ticket ticket, world->Hold(arena));
  WK_RETURN_IF_ERROR(world->Await(world->WhenLoaded(arena)).status());
  const auto here = schema.types().transform({.position = {16, 32, 16}, .rotation = {}});
  world->entities().Spawn(here, combat.health({"the rat", 10}), poisons.poison());
  world->entities().Spawn(here, combat.health({"the knight"}), combat.armor(), poisons.poison());
  for (int tick = 0; tick < 5 * 30; ++tick) WK_RETURN_IF_ERROR(world->Tick());
  std::cout << world->entities().size() << " left standing\n";
  return world->Close();
}

}  // namespace
}  // namespace worldkeep::examples

int main(int argc, char** argv) {
  return worldkeep::examples::Main(argc, argv, {"DATA_DIRECTORY"}, worldkeep::examples::Run);
}
