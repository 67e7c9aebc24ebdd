#include "bench/ecs_workload.h"

#ifdef WORLDKEEP_ENTT
#include <entt/entity/registry.hpp>

#include "worldkeep/chunks/entity.h"
#endif

namespace worldkeep::bench {

#ifdef WORLDKEEP_ENTT
namespace {

class Entt final : public Contender {
 public:
  explicit Entt(bool groups) : groups_(groups) {}

  void Create() override {
    entities_.reserve(kEntities);
    for (int i = 0; i < kEntities; ++i) {
      const entt::entity entity = entities_.emplace_back(registry_.create());
      registry_.emplace<Position>(entity);
      registry_.emplace<Velocity>(entity);
      registry_.emplace<Health>(entity);
    }
  }

  void AddMarks() override {
    for (const entt::entity entity : entities_) registry_.emplace<Mark>(entity);
  }

  void RemoveMarks() override {
    for (const entt::entity entity : entities_) registry_.remove<Mark>(entity);
  }

  int CountMarks() override {
    int count = 0;
    registry_.view<const Mark, const Health>().each(
        [&count](const Mark&, const Health&) { ++count; });
    return count;
  }

  // EnTT has no indexes, so it is timed without any, and the count has to look at all entities.
  void CreateSaved() override {
    for (int i = 0; i < kEntities; ++i) {
      const auto [x, z] = PlaceOf(i);
      const entt::entity entity = registry_.create();
      registry_.emplace<Transform>(entity, Transform{{x, 0, z}, {}});
      registry_.emplace<UuidComponent>(entity, Uuid::Random());
      registry_.emplace<Velocity>(entity);
      registry_.emplace<Health>(entity);
    }
  }

  int CountInFirstColumn() override {
    int count = 0;
    registry_.view<const Transform>().each([&count](const Transform& each) {
      count += each.position.x < 32 && each.position.z < 32 ? 1 : 0;
    });
    return count;
  }

  void Move() override { registry_.view<Position, const Velocity>().each(kMove); }

  void CreateMixed() override {
    for (int i = 0; i < kEntities; ++i) {
      const entt::entity entity = registry_.create();
      registry_.emplace<Position>(entity);
      if (Has(i, 0)) registry_.emplace<Velocity>(entity);
      if (Has(i, 1)) registry_.emplace<Health>(entity);
      if (Has(i, 2)) registry_.emplace<Burning>(entity);
      if (Has(i, 3)) registry_.emplace<Brain>(entity);
      if (Has(i, 4)) registry_.emplace<Sprite>(entity);
    }
  }

  void RunSevenSystems() override {
    if (groups_) return RunInGroups();
    Move();
    registry_.view<Brain>().each(kThink);
    registry_.view<Velocity, const Position, const Brain>().each(kSteer);
    registry_.view<Health, const Burning>().each(kBurn);
    registry_.view<Health>().each(kHeal);
    registry_.view<Sprite, const Health, const Velocity>().each(kPose);
    registry_.view<Sprite, const Position>().each(kCull);
  }

  int64_t Checksum() override {
    int64_t sum = 0;
    registry_.view<const Sprite>().each([&sum](const Sprite& each) { sum += each.frame; });
    return sum;
  }

 private:
  // A component can be owned by only one group, so each goes to the first loop that joins it.
  void RunInGroups() {
    registry_.group<Position, Velocity>().each(kMove);
    registry_.view<Brain>().each(kThink);
    registry_.group<Brain>(entt::get<Velocity, Position>)
        .each([](const Brain& brain, Velocity& v, const Position& p) { kSteer(v, p, brain); });
    registry_.group<Health, Burning>().each(kBurn);
    registry_.view<Health>().each(kHeal);
    registry_.group<>(entt::get<Sprite, Health, Velocity>).each(kPose);
    registry_.group<Sprite>(entt::get<Position>).each(kCull);
  }

  bool groups_;
  entt::registry registry_;
  std::vector<entt::entity> entities_;
};

}  // namespace

std::unique_ptr<Contender> NewEntt(bool groups) { return std::make_unique<Entt>(groups); }
#else
std::unique_ptr<Contender> NewEntt(bool /*groups*/) { return nullptr; }
#endif

}  // namespace worldkeep::bench
