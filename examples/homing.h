// A plugin for particles that home in on an entity. They come from a prefab, and are never saved.
#pragma once

#include <cmath>

#include "worldkeep/chunks/world.h"
#include "worldkeep/ecs/prefabs.h"

namespace worldkeep::examples {

struct Homing {
  EntityReference target;
  double speed = 8;
  Vector3 aim;  // where the target was last seen
  Vector3 velocity;
};

class Particles final : public Plugin {
 public:
  PluginManifest manifest() const override { return {"Particles"}; }

  absl::Status Setup(Schema& schema) override {
    const Codec<Homing> codec =
        BuilderCodec<Homing>()
            .Field("Target", &Homing::target)
            .Field("Speed", &Homing::speed, AtLeast(0.0), Unit{"blocks a second"});
    WK_ASSIGN_OR_RETURN(homing_, schema.entities().Register("Homing", codec));
    return prefabs_.emplace(schema.entities()).Add("Spark", R"({"Components": {
        "Homing": {"Speed": 12}, "Decay": {"Remaining": "PT20S"}}})");
  }

  absl::Status Start(World& world) override {
    EntityStore& entities = world.entities();
    const auto transform = world.schema().types().transform;
    const auto look = [&entities, transform](const Step&, Homing& particle) {
      const Transform* target = entities.Get(entities.Resolve(particle.target), transform);
      if (target != nullptr) particle.aim = target->position;
    };
    const auto fly = [](const Step& step, Transform& place, Homing& particle) {
      const Vector3 way = particle.aim - place.position;
      const Vector3 wish = way * (particle.speed / std::max(std::sqrt(Dot(way, way)), 2.0));
      particle.velocity = particle.velocity + (wish - particle.velocity) * (4 * step.dt);
      place.position = place.position + particle.velocity * step.dt;
    };
    world.schedule().Add("Look", entities.Select(Mutable(homing_)), look).Every(5);
    world.schedule()
        .Add("Fly", entities.Select(Mutable(transform), Mutable(homing_)), fly)
        .After("Look");
    return absl::OkStatus();
  }

  // Spawns them on a spiral of 60 blocks around the origin.
  absl::Status Emit(World& world, Ref<EntityStore> target, int count) const {
    const Schema::BuiltIns& types = world.schema().types();
    WK_ASSIGN_OR_RETURN(Holder<EntityStore> spark, prefabs_->Make("Spark"));
    spark.Put(types.unsaved);
    spark.Get(homing_)->target = world.entities().ReferenceTo(target);
    for (int i = 0; i < count; ++i) {
      const Vector3 start{60 * std::cos(i), 40 + 20.0 * i / count, 60 * std::sin(i)};
      spark.Put(types.transform, {start, {}});
      spark.Get(homing_)->aim = start;
      world.entities().AddEntity(spark, AddReason::kSpawn);
    }
    return absl::OkStatus();
  }

  ComponentType<EntityStore, Homing> homing() const { return homing_; }

 private:
  ComponentType<EntityStore, Homing> homing_;
  std::optional<Prefabs<EntityStore>> prefabs_;
};

}  // namespace worldkeep::examples
